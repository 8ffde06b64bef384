// CSS, Web and SVG animations on the virtual clock.
// The document's timeline is stopped from outside, so they move only as far as they are moved here.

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
  function move(animation, time) {
    const passed = time - (lastMoved.get(animation)?.time ?? time);
    lastMoved.set(animation, { time });
    const timed = animation.timeline instanceof DocumentTimeline;
    if (!passed || !timed || animation.playState !== "running") return false;
    // Rounding keeps the browser's conversions from adding up to a missed `steps()` boundary.
    const moved = animation.currentTime + passed * animation.playbackRate;
    animation.currentTime = Math.round(moved * 1000) / 1000;
    return animation.playState === "finished";
  }

  function seekSvg(svg, time) {
    if (svg.ownerSVGElement || !svg.pauseAnimations) return;
    if (!firstSeen.has(svg)) firstSeen.set(svg, time);
    svg.pauseAnimations();
    svg.setCurrentTime((time - firstSeen.get(svg)) / 1000);
  }

  return async function seek(time) {
    const roots = [document, ...shadowRoots.filter((root) => root.host.isConnected)];
    const moveAll = () => roots.flatMap((root) => root.getAnimations()).map((a) => move(a, time));
    if (moveAll().includes(true)) {
      // Whatever awaited `finished` may start the next one, which counts from now.
      await nextTask();
      moveAll();
    }
    for (const root of roots) root.querySelectorAll("svg").forEach((svg) => seekSvg(svg, time));
  };
}
