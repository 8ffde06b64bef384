// Choosing the values that the timeline shows, with the game's own numbers on offer.

import { fill, h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { whenChanged, withCode } from "./parts.js";

const MOST_OFFERED = 4;
const SETTLE_MS = 150;

export function valueForm(game) {
  // The game's numbers. Those that have been seen to change are offered first.
  const seen = new Map();
  const ranked = () => [...seen.keys()].sort((a, b) => Math.sign(seen.get(b).changes) - Math.sign(seen.get(a).changes));
  let lookedAt = null;
  let timer;
  const field = h("input.mono", {
    "aria-label": "A value to plot",
    "aria-describedby": "value-problem",
    placeholder: "Any expression",
    list: "value-names",
    oninput: () => complain(null),
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const list = h("datalist", { id: "value-names" });
  const offers = h(".offers");
  const problem = h("p.problem", { id: "value-problem", role: "alert", hidden: true });

  function complain(text) {
    fill(problem, withCode(text ?? "")).hidden = !text;
    field.setAttribute("aria-invalid", Boolean(text));
  }

  async function add(source) {
    try {
      const warnings = await game.link.call("games.plot", { expressions: [...game.state.expressions, source] });
      field.value = "";
      complain(warnings.join(" "));
    } catch (error) {
      complain([error.message, error.hint].filter(Boolean).join(" ").replace(/^value: /, ""));
    }
  }

  const offer = whenChanged((all, chosen) => {
    const free = all.filter((name) => !chosen.includes(name));
    const chip = (name) => h("button.plain.mono", { type: "button", "aria-label": `Plot ${name}`, onclick: () => add(name) }, icon("plus"), name);
    fill(list, free.map((value) => h("option", { value })));
    fill(offers, free.slice(0, MOST_OFFERED).map(chip));
  });

  async function look() {
    const { handle } = game;
    const now = await game.link.call("games.numbers").catch(() => ({}));
    if (handle !== game.handle) return;
    for (const [name, value] of Object.entries(now)) {
      const known = seen.get(name);
      seen.set(name, { value, changes: known ? known.changes + (known.value !== value) : 0 });
    }
    offer(ranked(), game.state.expressions);
  }

  // A server that has started again does not know what was plotted.
  let plotted = [];
  game.link.on("lost", () => (plotted = [...(game.state?.expressions ?? [])]));
  game.on("joined", () => {
    if (plotted.length) game.ask("plot", { expressions: plotted.splice(0) });
  });
  game.on("left", () => {
    seen.clear();
    lookedAt = null;
    complain(null);
  });
  game.on("state", (state) => {
    offer(ranked(), state.expressions);
    // A recording is looked at on each of its first seconds, and a game that stands wherever it does.
    const second = Math.min(3, Math.floor(state.frame / state.fps));
    const moment = JSON.stringify([state.take, state.edit?.number, game.isMoving ? second : state.frame]);
    if (moment === lookedAt || state.motion === "playing" || game.ending) return;
    if (!game.isMoving && !state.arrived) return;
    lookedAt = moment;
    clearTimeout(timer);
    timer = setTimeout(() => game.state && !game.isPlaying && look(), SETTLE_MS);
  });
  const onsubmit = (event) => (event.preventDefault(), add(field.value.trim()));
  return h("form.values", { onsubmit }, field, h("button", "Plot"), offers, list, problem);
}
