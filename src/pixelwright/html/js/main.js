// Puts the parts together, and offers the renderer its one entry point.

// The browser would refuse these too, but only after it had stopped loading the page.
function blockNavigation() {
  window.navigation?.addEventListener("navigate", (event) => {
    const { url, sameDocument } = event.destination;
    if (sameDocument || !/^https?:/.test(url)) return;
    event.preventDefault();
    report(`Blocked navigation: ${url}`);
  });
}

// The browser logs every violation of the content policy but these.
function reportEvaluation() {
  let reported = false;
  addEventListener("securitypolicyviolation", ({ blockedURI }) => {
    if (reported || !blockedURI.endsWith("eval")) return;
    reported = true;
    report("The Content Security Policy blocks eval, new Function and WebAssembly.");
  });
}

// Even a `data:` font or picture loads in real time, and a frame must not race it.
async function assetsLoaded() {
  for (const image of [...document.images]) {
    if (!image.complete && image.loading !== "lazy") await image.decode().catch(() => {});
  }
  document.documentElement?.getBoundingClientRect();
  if (document.fonts.status === "loading") await document.fonts.ready;
}

installConsole();
if (window === top) {
  blockNavigation();
  reportEvaluation();
  const advance = installClock();
  const seekAnimations = installAnimations();
  const keepCanvasOnTop = installPixoo();

  async function step(index, count, delay) {
    if (index === 0) await assetsLoaded();
    await advance(index * delay);
    if (typeof window.render === "function") await window.render(index / count, index);
    keepCanvasOnTop();
    await assetsLoaded();
    await seekAnimations(index * delay);
  }
  Object.defineProperty(window, "__pixelwrightStep", { value: step });
}
