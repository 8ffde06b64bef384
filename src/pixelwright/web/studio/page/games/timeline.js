// The take from its first frame to its last: who played, its notes, and a lane for each value.

import { fill, h, iconButton } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { setText, whenChanged, written } from "./parts.js";
import { valueForm } from "./values.js";

const LANE_COLORS = ["--good", "--violet", "--info", "--bad", "--accent"];

export function timeline(game) {
  const slider = h("input", { type: "range", min: 0, "aria-label": "Timeline", oninput: () => game.seek(slider.valueAsNumber) });
  const spans = h(".spans");
  const legend = h(".legend.label");
  const head = h(".playhead");
  const plots = h(".plots");
  const lanes = h(".lanes", h(".lane.ruler", legend, h(".track", spans, slider)), plots, h(".headroom", head));
  let shown = new Map();

  const drawSpans = whenChanged((frames, persons, notes, fault) => {
    const at = (frame) => `${(100 * frame) / Math.max(1, frames - 1)}%`;
    const mine = ([start, stop]) => h(".span", { style: { left: at(start - 1), width: at(Math.min(stop, frames) - start) } });
    const flag = (kind, picture, frame) => h(`.flag.${kind}`, { style: { left: at(frame) } }, icon(picture));
    fill(
      spans,
      persons.filter(([start]) => start < frames).map(mine),
      notes.filter((frame) => frame < frames).map((frame) => flag("note", "pin", frame)),
      fault && flag("bad", "warning", frames - 1),
    );
  });
  const drawLegend = whenChanged((agent, person) => {
    spans.classList.toggle("unplayed", !agent);
    fill(legend, agent && h("span.lamp.info", "Agent"), person && h("span.lamp.warn", "You"));
  });
  const arrange = whenChanged((expressions) => {
    shown = new Map(expressions.map((source, n) => [source, new Lane(game, source, LANE_COLORS[n % LANE_COLORS.length])]));
    fill(plots, [...shown.values()].map((lane) => lane.element));
  });
  const moveHead = whenChanged((share) => (head.style.translate = `${100 * share}%`));

  function follow() {
    if (!game.state) return;
    moveHead(game.frames > 1 ? game.frame / (game.frames - 1) : 0);
  }

  game.on("shot", () => {
    follow();
    if (!game.isMoving) for (const lane of shown.values()) lane.showValue();
  });
  game.on("state", (state) => {
    Object.assign(slider, { max: game.frames - 1, value: game.frame, disabled: game.isInAnotherTab });
    const notes = state.notes.filter((note) => note.isHere).map((note) => note.frame);
    drawSpans(state.frames, state.persons, notes, Boolean(state.ending && state.ending.kind !== "quit"));
    drawLegend(state.frames > 1 && state.persons[0]?.[0] !== 1, state.persons.length > 0);
    arrange(state.expressions);
    for (const lane of shown.values()) lane.draw(state);
    follow();
  });
  return h("section.timeline", { "aria-label": "Timeline and values" }, lanes, valueForm(game));
}

/** One expression: its value on this frame, and its plot. */
class Lane {
  #value = h("output.mono", { "aria-live": "off" });
  #words = h("span.words.mono", { "aria-hidden": "true" });
  #range = h("span.range.mono");
  #canvas;
  #plot = whenChanged((...given) => this.#paint(...given));

  constructor(game, source, color) {
    Object.assign(this, { game, source, color: getComputedStyle(document.body).getPropertyValue(color) });
    const scrub = (event) => {
      if (event.buttons !== 1 || game.isInAnotherTab) return;
      this.#canvas.setPointerCapture(event.pointerId);
      game.seek(Math.round((event.offsetX / this.#canvas.clientWidth) * (game.frames - 1)));
    };
    this.#canvas = h("canvas", { role: "img", "aria-label": `Plot of ${source}`, onpointerdown: scrub, onpointermove: scrub });
    this.#value.ariaLabel = source;
    const remove = () => game.ask("plot", { expressions: game.state.expressions.filter((each) => each !== source) });
    const label = h(".label", h("div", h("code", { title: source }, source), h("p", this.#value, this.#range)), iconButton("close", `Remove ${source}`, remove));
    this.element = h(".lane", { style: { "--tone": this.color } }, label, h(".track", this.#canvas, this.#words));
    new ResizeObserver(([{ contentRect }]) => {
      // Two of the page's pixels make one of the plot's.
      this.size = [contentRect.width, contentRect.height].map((length) => Math.ceil(length / 2));
      if (game.state) this.draw(game.state);
    }).observe(this.#canvas);
  }

  showValue() {
    const value = this.game.shot?.values[this.source];
    setText(this.#value, value === undefined ? "–" : written(value));
    // What is no number has no plot, so it can have the whole lane.
    const isText = ["string", "object"].includes(typeof value) && !Object.hasOwn(this.game.state?.plots ?? {}, this.source);
    setText(this.#words, isText ? this.#value.textContent : "");
  }

  draw({ plots, frames }) {
    this.showValue();
    if (this.size?.[0]) this.#plot(Object.hasOwn(plots, this.source) ? plots[this.source] : { columns: [] }, frames, this.size);
  }

  #paint({ step, columns }, frames, [width, height]) {
    const context = Object.assign(this.#canvas, { width, height }).getContext("2d");
    const least = Math.min(...columns.map((column) => column[1]));
    const most = Math.max(...columns.map((column) => column[2]));
    setText(this.#range, least < most ? `${written(least)} to ${written(most)}` : "");
    const x = (frame) => Math.round(((width - 1) * frame) / Math.max(1, frames - 1));
    const y = (value) => 1 + Math.round((height - 3) * (most === least ? 0.5 : (most - value) / (most - least)));
    const [line, shade] = [new Path2D(), new Path2D()];
    columns.forEach(([number, low, high], n) => {
      const [left, right] = [x(number * step), x((number + 1) * step)];
      const wide = Math.max(1, right - left);
      line.rect(left, y(high), wide, y(low) - y(high) + 1);
      shade.rect(left, y(high), wide, height);
      const before = columns[n - 1];
      if (before?.[0] !== number - 1) return;
      const [top, bottom] = [y(Math.max(low, before[1])), y(Math.min(high, before[2]))];
      if (bottom > top) line.rect(left, top, 1, bottom - top);
    });
    context.fillStyle = this.color;
    context.fill(line);
    context.globalAlpha = 0.14;
    context.fill(shade);
  }
}
