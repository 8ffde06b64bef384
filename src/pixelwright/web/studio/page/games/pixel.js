// The lines that drew a pixel.

import { card, fill, h } from "../shell/dom.js";
import { sourceLine, written } from "./parts.js";

export function pixelCard(game, stage) {
  const coordinate = (name) => h("input.mono", { type: "number", min: 0, required: true, "aria-label": `Pixel's ${name}`, placeholder: name });
  const [x, y] = [coordinate("x"), coordinate("y")];
  const answer = h(".stack", { "aria-live": "polite" });
  const onsubmit = (event) => (event.preventDefault(), ask(x.valueAsNumber, y.valueAsNumber));
  const element = card("What drew this?", answer, h("form.row.pixel", { onsubmit }, x, y, h("button", "Find its line")));
  // The take, the frame and the edit that the answer is true of.
  let about = null;
  const moment = (frame) => JSON.stringify([game.state.take, frame, game.state.edit?.number]);

  function clear() {
    about = null;
    fill(stage.marks);
    fill(answer, h("p.quiet", "Click the game's picture to see the line."));
  }

  function mark(kind, [left, top, width, height]) {
    const [across, down] = [stage.canvas.width, stage.canvas.height].map((whole) => (part) => `${(100 * part) / whole}%`);
    return h(`.${kind}`, { style: { left: across(left), top: down(top), width: across(width), height: down(height) } });
  }

  async function ask(...pixel) {
    [x.value, y.value] = pixel;
    const found = await game.ask("pixel", { x: pixel[0], y: pixel[1] });
    if (!found || !game.state) return;
    about = moment(found.frame);
    const color = stage.colorAt(...pixel);
    const swatch = color && [h("span.swatch", { style: { background: color.css } }), `colour ${color.index}`, h("span.quiet", color.css)];
    const call = (each) => h("li", sourceLine(game.state.edit?.fault ? { ...each, source: null } : each), h("code.quiet", `${each.call}(${each.args.map(written).join(", ")})`));
    const [seen, covered] = [true, false].map((visible) => found.calls.filter((each) => Boolean(each.visible) === visible));
    fill(stage.marks, seen[0] && mark("box", seen[0].box), color && mark("dot", [...pixel, 1, 1]));
    fill(
      answer,
      h("p.row.mono", swatch),
      h("ul.stack", seen.map(call)),
      found.warnings.map((warning) => h("p.quiet", warning)),
      covered.length > 0 && h("details", h("summary", "Drawn under it"), h("ul.stack", covered.map(call))),
    );
    element.scrollIntoView({ block: "nearest" });
  }

  // A click that began while playing is the game's, even if it ended the game.
  let began = false;
  stage.canvas.addEventListener("pointerdown", () => (began = !game.isPlaying));
  stage.canvas.addEventListener("click", (event) => began && !game.isPlaying && ask(...stage.pixelAt(event)));
  game.on("state", (state) => about && (game.isMoving || about !== moment(state.frame)) && clear());
  game.on("left", clear);
  clear();
  return element;
}
