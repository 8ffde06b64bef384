// Choosing the values that the timeline shows, with the game's own numbers on offer.

import { fill, h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { whenChanged } from "./parts.js";

const MOST_OFFERED = 4;

export function valueForm(game) {
  let names = [];
  // The take and the edit for which the names were asked, and whether it was beyond its start.
  let askedFor = null;
  const field = h("input.mono", {
    "aria-label": "A value to plot",
    "aria-describedby": "value-problem",
    placeholder: "A variable or expression",
    list: "value-names",
    required: true,
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const list = h("datalist", { id: "value-names" });
  const offers = h(".offers");
  const problem = h("p.problem", { id: "value-problem", role: "alert", hidden: true });

  function complain(text) {
    fill(problem, text).hidden = !text;
    field.setAttribute("aria-invalid", Boolean(text));
  }

  async function add(source) {
    try {
      const warnings = await game.link.call("games.plot", { expressions: [...game.state.expressions, source] });
      field.value = "";
      complain(warnings.join(" "));
    } catch (error) {
      complain([error.message, error.hint].filter(Boolean).join(" "));
    }
  }

  const offer = whenChanged((all, chosen) => {
    const free = all.filter((name) => !chosen.includes(name));
    const chip = (name) => h("button.plain.mono", { type: "button", "aria-label": `Plot ${name}`, onclick: () => add(name) }, icon("plus"), name);
    fill(list, free.map((value) => h("option", { value })));
    fill(offers, free.slice(0, MOST_OFFERED).map(chip));
  });

  game.on("left", () => {
    [names, askedFor] = [[], null];
    complain(null);
  });
  game.on("state", async (state) => {
    offer(names, state.expressions);
    const moment = JSON.stringify([state.handle, state.take, state.edit?.number, state.frame > 0]);
    if (moment === askedFor || !state.arrived || game.isMoving || game.ending) return;
    askedFor = moment;
    const values = await game.link.call("games.names").catch(() => ({}));
    if (moment === askedFor) offer((names = numbersIn(values)), game.state.expressions);
  });
  const onsubmit = (event) => (event.preventDefault(), add(field.value.trim()));
  return h("form.values", { onsubmit }, field, h("button", "Plot"), offers, list, problem);
}

/** Paths such as `player.x`, in the server's order: those that change come first. */
function numbersIn(values, prefix = "") {
  return Object.entries(values).flatMap(([name, value]) => {
    if (["number", "boolean"].includes(typeof value)) return [prefix + name];
    return value?.constructor === Object ? numbersIn(value, `${prefix}${name}.`) : [];
  });
}
