// Live previews. One is drawn when it comes into sight, and again each half minute while it is.

import { h } from "../shell/dom.js";
import { blankLeds, unpack } from "./desk.js";

const PERIOD_MS = 30_000;
// The latest of each, so that a view which is opened again has its pictures at once.
const latest = new Map();

/**
 * `operation` is "preview" or "preview_starter". `drawn` gets `{picture, …}` or `{error}`.
 * Call `update` often; a change of `version` has it drawn again.
 */
export function livePreview(desk, operation, name, drawn = () => {}) {
  const leds = blankLeds(desk, `Preview of ${name}`);
  const panel = desk.panel?.name ?? null;
  const key = JSON.stringify([operation, name, panel]);
  let version = 0;
  let shown = null;

  function update(newer = version) {
    version = newer;
    const held = latest.get(key) ?? {};
    latest.set(key, held);
    if (held.result && held.result !== shown) {
      shown = held.result;
      leds.show(shown.picture ?? desk.size);
      drawn(shown);
    }
    // A clock changes on the server's minute. Code is run only once.
    const period = held.result?.runsCode ? 0 : Math.floor((desk.since(0) * 1000) / PERIOD_MS);
    const wanted = JSON.stringify([version, desk.size, desk.link.tab]);
    const due = wanted !== held.wanted || (period && period !== held.period);
    if (leds.inSight && due && !held.asking && desk.link.connected) ask(Object.assign(held, { wanted, period }));
  }

  async function ask(held) {
    held.asking = true;
    try {
      const result = await desk.call(operation, { name, panel });
      held.result = { ...result, picture: await unpack(result.picture) };
    } catch (error) {
      if (error.reason !== "lost") held.result = { error };
    }
    held.asking = false;
    desk.changed();
  }

  leds.onsight = () => update();
  return { element: h(".preview", leds.element), update };
}
