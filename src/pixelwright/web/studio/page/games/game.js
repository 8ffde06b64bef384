// The game that this page has joined: the server's last word on it, and what can be asked of it.

import { complain } from "../shell/dom.js";

export class Game {
  handle = null;
  /** See state.py. Null until the server has spoken. */
  state = null;
  /** The fields of the picture that is on the screen. */
  shot = null;
  #listeners = { state: [], shot: [], joined: [], left: [] };
  #waiting = null;
  #inflating = false;
  // Where the person has asked to be, while the server's answer is on its way.
  #asked = null;
  #seeks = 0;

  constructor(link) {
    this.link = link;
    link.on("games.state", (state) => {
      if (state.handle !== this.handle) return;
      this.state = state;
      this.#emit("state", state);
    });
    link.on("games.shot", (shot, deflated) => this.#receive(shot, deflated));
    link.on("lost", () => {
      if (this.state) this.#emit("state", (this.state = { ...this.state, motion: "paused" }));
    });
  }

  /** "state", "shot" (with its pixels), "joined" (on each connection) or "left". */
  on(event, listener) {
    this.#listeners[event].push(listener);
  }

  /** Listen to news of this game from now on, and of no other. */
  expect(handle) {
    if (handle === this.handle) return;
    this.handle = handle;
    this.state = this.shot = this.#waiting = null;
    this.#emit("left");
  }

  joined() {
    this.#emit("joined");
  }

  get isMine() {
    return this.state?.player === this.link.tab;
  }

  get isInAnotherTab() {
    return Boolean(this.state?.player) && !this.isMine;
  }

  get isPlaying() {
    return this.isMine && this.state.motion === "playing";
  }

  get isMoving() {
    return Boolean(this.state) && this.state.motion !== "paused";
  }

  /** The game's end, if that is the frame that is shown. */
  get ending() {
    const ending = this.state?.ending;
    return ending && ending.frame <= this.state.frame ? ending : null;
  }

  /** Pictures come more often than the state does, so a moving game counts by them. */
  get frame() {
    return this.#asked ?? ((this.isMoving && this.shot) || this.state).frame;
  }

  get frames() {
    return ((this.isMoving && this.shot) || this.state).frames;
  }

  /** Resolves to the operation's result. A failure is shown, and resolves to undefined. */
  ask(operation, args) {
    return this.link.call(`games.${operation}`, args).catch(complain);
  }

  async seek(frame, options = {}) {
    frame = Math.max(0, options.take ? frame : Math.min(frame, this.frames - 1));
    if (!options.take) this.#asked = frame;
    this.#seeks++;
    await this.ask("seek", { frame, ...options });
    if (!--this.#seeks) this.#asked = null;
    if (this.state) this.#emit("state", this.state);
  }

  step(frames) {
    return this.seek(this.frame + frames);
  }

  /** Run the recording, from its start if it is at its end. */
  watch() {
    return this.seek(this.frame + 1 < this.frames ? this.frame : 0, { watch: true });
  }

  pause() {
    if (this.isMoving && !this.isInAnotherTab) this.ask("pause");
  }

  // A picture that arrives while another is being inflated replaces any that waits.
  async #receive(shot, deflated) {
    this.#waiting = [shot, deflated];
    if (this.#inflating) return;
    this.#inflating = true;
    try {
      while (this.#waiting) {
        [shot, deflated] = this.#waiting;
        this.#waiting = null;
        const pixels = deflated.length ? await inflate(deflated, shot.size) : null;
        if (shot.handle === this.handle) this.#emit("shot", (this.shot = shot), pixels);
      }
    } finally {
      this.#inflating = false;
    }
  }

  #emit(event, ...news) {
    for (const listener of this.#listeners[event]) listener(...news);
  }
}

// Not by way of a Response or a pipe: each waits for tasks, and pictures were dropped meanwhile.
async function inflate(bytes, [width, height]) {
  const { readable, writable } = new DecompressionStream("deflate");
  const reader = readable.getReader();
  const pixels = new Uint8Array(width * height);
  writable.getWriter().write(bytes);
  for (let filled = 0; filled < pixels.length; ) {
    const { value } = await reader.read();
    pixels.set(value, filled);
    filled += value.length;
  }
  return pixels;
}
