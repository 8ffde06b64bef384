// CSS, Web and SVG animations on the virtual clock.
// The document's timeline is stopped from outside, so they move only as far as they are moved here.

// Milliseconds. The browser counts in seconds, in which 0.3 of 0.4 falls just short of three steps.
const HAIR = 0.001;

function installAnimations() {
  const shadowRoots = [];
  const { attachShadow } = Element.prototype;
  Element.prototype.attachShadow = function (options) {
    const root = attachShadow.call(this, options);
    shadowRoots.push(root);
    return root;
  };

  const lastMoved = new WeakMap();
  const firstSeen = new WeakMap();

  // Moved by the time passed, not set to it, so that the page can pause, seek and reverse them.
  function destination(animation, time) {
    const passed = time - (lastMoved.get(animation) ?? time);
    lastMoved.set(animation, time);
    const timed = animation.timeline instanceof DocumentTimeline;
    if (!passed || !timed || animation.playState !== "running") return null;
    const exact = Math.round((animation.currentTime + passed * animation.playbackRate) * 100) / 100;
    return exact + Math.sign(animation.playbackRate) * HAIR;
  }

  // Returns whether any finished. Reads come before writes: each read after one recomputes styles.
  function moveAll(roots, time) {
    const moves = roots
      .flatMap((root) => root.getAnimations())
      .map((animation) => [animation, destination(animation, time)])
      .filter(([, to]) => to !== null);
    for (const [animation, to] of moves) animation.currentTime = to;
    return moves.some(([animation]) => animation.playState === "finished");
  }

  function seekSvg(svg, time) {
    if (svg.ownerSVGElement || !svg.pauseAnimations) return;
    if (!firstSeen.has(svg)) firstSeen.set(svg, time);
    svg.pauseAnimations();
    svg.setCurrentTime((time - firstSeen.get(svg)) / 1000);
  }

  return async function seek(time) {
    const roots = [document, ...shadowRoots.filter((root) => root.host.isConnected)];
    if (moveAll(roots, time)) {
      // Whatever awaited `finished` may start the next one, which counts from now.
      await nextTask();
      moveAll(roots, time);
    }
    for (const root of roots) root.querySelectorAll("svg").forEach((svg) => seekSvg(svg, time));
  };
}
