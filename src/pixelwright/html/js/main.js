// Puts the parts together, and offers the renderer its one entry point.

// The browser would refuse these too, but only after it had stopped loading the page, and it hands
// a scheme such as `mailto:` to the desktop. The members are taken before the page can patch them.
function blockNavigation() {
  if (!window.navigation) return;
  const unbound = (method) => Function.prototype.call.bind(method);
  const getter = (kind, name) => unbound(Object.getOwnPropertyDescriptor(kind.prototype, name).get);
  const destinationOf = getter(NavigateEvent, "destination");
  const urlOf = getter(NavigationDestination, "url");
  const staysHere = getter(NavigationDestination, "sameDocument");
  const startsWith = unbound(String.prototype.startsWith);
  const prevent = unbound(Event.prototype.preventDefault);

  function block(event) {
    const url = urlOf(destinationOf(event));
    // A page that swaps itself for a local document has nothing left to draw, and tab.py says so.
    const local = startsWith(url, "about:") || startsWith(url, "blob:");
    if (local || staysHere(destinationOf(event))) return;
    prevent(event);
    report(`Blocked navigation: ${url}`);
  }
  navigation.addEventListener("navigate", block, { capture: true });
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

// A transferred canvas reaches the screen in its own time, which a frame would race. A page has no
// workers to hand it to, so the canvas itself can stand in.
function keepCanvasesOnScreen() {
  HTMLCanvasElement.prototype.transferControlToOffscreen = function () {
    const copy = () => {
      const offscreen = new OffscreenCanvas(this.width, this.height);
      offscreen.getContext("2d").drawImage(this, 0, 0);
      return offscreen;
    };
    this.convertToBlob = (options) => copy().convertToBlob(options);
    this.transferToImageBitmap = () => copy().transferToImageBitmap();
    return this;
  };
}

installConsole();
keepCanvasesOnScreen();
if (window === top) {
  blockNavigation();
  reportEvaluation();
  window.resizeTo = window.resizeBy = () => {};
  const requestRealFrame = requestAnimationFrame.bind(window);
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
    // Some changes, such as an SVG filter's, do not ask for a repaint by themselves.
    requestRealFrame(() => {});
  }
  Object.defineProperty(window, "__pixelwrightStep", { value: step });
}
