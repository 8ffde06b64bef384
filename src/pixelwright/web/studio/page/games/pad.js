// The buttons that the game asks about. They light up while held, and a finger can hold them.

import { fill, h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { directionOf, labelOf } from "./keys.js";
import { whenChanged } from "./parts.js";

const ARROWS = {
  left: "...#.... ..##.... .####### ######## ######## .####### ..##.... ...#....",
  up: "...##... ..####.. .######. ######## ..####.. ..####.. ..####.. ..####..",
  down: "..####.. ..####.. ..####.. ..####.. ######## .######. ..####.. ...##...",
  right: "....#... ....##.. #######. ######## ######## #######. ....##.. ....#...",
};
// A game that asks about every key is typed at, and a few buttons would say nothing.
const MOST_BUTTONS = 14;

export class Pad {
  #game;
  #input;
  #buttons = new Map();
  #others = h("span.others.mono");

  constructor(game, input) {
    this.#game = game;
    this.#input = input;
    this.element = h(".pad", { role: "group", "aria-label": "The game's buttons", oncontextmenu: (event) => event.preventDefault() });
    const arrange = whenChanged((names, typed) => this.#arrange(names, typed));
    game.on("state", ({ reads }) => arrange(worthShowing(reads), reads.includes("input_text")));
    game.on("shot", () => this.#light());
    for (const type of ["down", "move", "up", "cancel"]) {
      this.element.addEventListener(`pointer${type}`, (event) => this.#follow(event));
    }
  }

  #arrange(names, typed) {
    this.#buttons = new Map(names.map((name) => [name, this.#button(name)]));
    const arrows = Object.keys(ARROWS).flatMap((way) => names.filter((name) => directionOf(name) === way));
    const buttons = (chosen) => chosen.map((name) => this.#buttons.get(name));
    const oninput = ({ target, isComposing }) => {
      if (isComposing || !target.value) return;
      this.#input.type(target.value);
      target.value = "";
    };
    const typing = { "aria-label": "Type into the game", placeholder: "Type here", autocapitalize: "off", oninput, oncompositionend: oninput };
    fill(
      this.element,
      arrows.length > 0 && h(".arrows", buttons(arrows)),
      h(".keys", buttons(names.filter((name) => !arrows.includes(name))), typed && h("input", typing), this.#others),
    );
    this.#light();
  }

  #button(name) {
    const way = directionOf(name);
    // A screen reader clicks with no pointer, and that is a tap.
    const onclick = ({ detail }) => detail || (this.#input.hold("tap", [name]), this.#input.hold("tap", []));
    const attributes = { "aria-label": labelOf(name), "aria-pressed": "false", "data-name": name, tabindex: -1, onclick };
    return h(`button.${way ?? "key"}`, attributes, way ? icon(ARROWS[way]) : labelOf(name));
  }

  #light() {
    const held = this.#game.shot?.held ?? [];
    for (const [name, button] of this.#buttons) {
      const pressed = String(held.includes(name));
      if (button.ariaPressed !== pressed) button.ariaPressed = pressed;
    }
    const others = held.filter((name) => !this.#buttons.has(name)).map(labelOf).join(" + ");
    if (this.#others.textContent !== others) this.#others.textContent = others;
  }

  /** A finger may slide from one button to the next. */
  #follow(event) {
    const game = this.#game;
    const under = event.buttons ? document.elementFromPoint(event.clientX, event.clientY) : null;
    const name = under?.closest(".pad button")?.dataset.name;
    if (event.type === "pointerdown" && name) {
      this.element.setPointerCapture(event.pointerId);
      if (!game.isPlaying && !game.isInAnotherTab) game.ask("play");
    }
    this.#input.hold(`finger ${event.pointerId}`, name ? [name] : []);
  }
}

/** Most games take a key or a gamepad's button for the same thing, so the keys are enough. */
function worthShowing(reads) {
  const keys = reads.filter((name) => name.startsWith("KEY_"));
  const chosen = keys.some(directionOf) ? keys : [...keys, ...reads.filter((name) => name.startsWith("GAMEPAD1_"))];
  const mouse = reads.filter((name) => name === "MOUSE_BUTTON_RIGHT");
  const few = chosen.length > MOST_BUTTONS ? chosen.filter((name) => !/^KEY_(KP_)?.$/.test(name)) : chosen;
  return [...few.slice(0, MOST_BUTTONS), ...mouse];
}
