// The person's keyboard, mouse, fingers and gamepads, sent to the game while they play.

import { keyName, MOUSE_BUTTONS, PAD_AXES, PAD_BUTTONS, pauseKey } from "./keys.js";

// A stick at rest trembles, and each tremble would be an event in the take.
const DEAD_ZONE = 0.1;
const AXIS_STEPS = 50;
const WHEEL_NOTCH_PIXELS = 100;
const BROWSERS_KEYS = ["F5", "F11", "F12"];

export class Input {
  #game;
  /** What each key, finger or device holds down. */
  #held = new Map();
  #axes = {};
  #sent = {};
  #playing = false;
  #polling = false;
  #startWasDown = false;

  constructor(game, stage) {
    this.#game = game;
    game.on("left", () => (this.#playing = false));
    game.on("state", () => {
      if (this.#playing === game.isPlaying) return;
      this.#playing = game.isPlaying;
      if (!this.#playing) return;
      this.#sent = {};
      this.#sendHeld();
      stage.canvas.focus({ preventScroll: true });
      stage.element.parentElement.scrollIntoView({ block: "nearest" });
    });
    this.#listenToKeys();
    this.#listenToPointer(stage);
    addEventListener("gamepadconnected", () => this.#polling || this.#pollGamepads());
    this.#pollGamepads();
  }

  /** From now on `holder` holds down these buttons, and no others. */
  hold(holder, names) {
    if (names.length) this.#held.set(holder, names);
    else this.#held.delete(holder);
    this.#sendHeld();
  }

  type(text) {
    this.#send({ text });
  }

  #sendHeld() {
    this.#sendChanged({ buttons: [...new Set([...this.#held.values()].flat())], axes: this.#axes });
  }

  #sendChanged(fields) {
    const changed = Object.entries(fields).filter(([name, now]) => JSON.stringify(now) !== this.#sent[name]);
    for (const [name, now] of changed) this.#sent[name] = JSON.stringify(now);
    if (changed.length) this.#send(Object.fromEntries(changed));
  }

  #send(change) {
    if (this.#playing) this.#game.link.tell("games.press", change);
  }

  #listenToKeys() {
    const game = this.#game;
    addEventListener("keydown", (event) => {
      const name = event.code && keyName(event);
      if (isTyping(event) || event.metaKey) return;
      // An arrow that is down when play begins counts. The key that began it does not.
      if (!this.#playing) return name && !["Enter", " "].includes(event.key) && this.hold(event.code, [name]);
      const reads = game.state.reads;
      if (event.key === "Escape" && (event.shiftKey || pauseKey(reads) === "Esc")) return game.pause();
      const forBrowser = event.ctrlKey || event.altKey || event.key === "Tab" || BROWSERS_KEYS.includes(event.key);
      if (!forBrowser || reads.includes(name)) event.preventDefault();
      if (name && !event.repeat) this.hold(event.code, [name]);
      const typed = [...event.key].length === 1 && (!event.ctrlKey || event.altKey);
      if (typed && reads.includes("input_text")) this.type(event.key);
    });
    addEventListener("keyup", (event) => {
      // Or Space would also press whichever button has the focus.
      if (this.#playing && !isTyping(event)) event.preventDefault();
      this.hold(event.code, []);
    });
    const stop = () => {
      this.#held.clear();
      if (this.#playing) game.pause();
    };
    addEventListener("blur", stop);
    document.addEventListener("visibilitychange", () => document.hidden && stop());
    addEventListener("focusin", (event) => isTyping(event) && !event.target.closest(".pad") && stop());
  }

  #listenToPointer(stage) {
    const follow = (event) => {
      if (!event.isPrimary) return;
      if (this.#playing && event.type === "pointerdown") stage.canvas.setPointerCapture(event.pointerId);
      if (event.type !== "pointercancel") this.#sendChanged({ mouse_pos: stage.pixelAt(event) });
      this.hold("pointer", MOUSE_BUTTONS.filter((_, bit) => this.#playing && event.buttons & (1 << bit)));
    };
    for (const type of ["down", "move", "up", "cancel"]) stage.canvas.addEventListener(`pointer${type}`, follow);
    stage.canvas.addEventListener("contextmenu", (event) => this.#playing && event.preventDefault());
    let rolled = 0;
    const roll = (event) => {
      if (!this.#playing) return;
      event.preventDefault();
      rolled -= event.deltaMode ? Math.sign(event.deltaY) : event.deltaY / WHEEL_NOTCH_PIXELS;
      if (Math.trunc(rolled)) this.#send({ wheel: Math.trunc(rolled) });
      rolled %= 1;
    };
    stage.canvas.addEventListener("wheel", roll, { passive: false });
  }

  #pollGamepads() {
    const pads = [...(navigator.getGamepads?.() ?? [])].filter(Boolean).slice(0, 4);
    const names = [];
    this.#axes = {};
    pads.forEach((pad, number) => {
      const prefix = `GAMEPAD${number + 1}`;
      PAD_BUTTONS.forEach((name, n) => name !== "-" && pad.buttons[n]?.pressed && names.push(`${prefix}_BUTTON_${name}`));
      const values = [0, 1, 2, 3].map((n) => pad.axes[n]).concat(pad.buttons[6]?.value, pad.buttons[7]?.value);
      values.forEach((value, n) => {
        if (Math.abs(value) > DEAD_ZONE) this.#axes[`${prefix}_AXIS_${PAD_AXES[n]}`] = Math.round(value * AXIS_STEPS) / AXIS_STEPS;
      });
    });
    this.hold("gamepads", names);
    this.#useStartButton(names.includes("GAMEPAD1_BUTTON_START"));
    this.#polling = pads.length > 0;
    if (this.#polling) requestAnimationFrame(() => this.#pollGamepads());
  }

  /** Start plays and pauses, on its release, so that the game that begins does not see it. */
  #useStartButton(isDown) {
    const game = this.#game;
    if (this.#startWasDown && !isDown && game.state && !game.isInAnotherTab) {
      if (!this.#playing) game.ask("play");
      else if (!game.state.reads.includes("GAMEPAD1_BUTTON_START")) game.pause();
    }
    this.#startWasDown = isDown;
  }
}

/** Whether the event belongs to a field that takes keys of its own. */
export function isTyping({ target }) {
  return Boolean(target.matches?.("input:not([type=range]), select, textarea"));
}
