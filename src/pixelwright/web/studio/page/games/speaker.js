// The game's sound. Each picture says what every channel is playing and how far in, and the
// speaker keeps to that with WAV files that Pyxel rendered.

// Further from the game than this, a channel is started again.
const MOST_DRIFT_SECONDS = 0.2;
// A sound that began this recently is played from its beginning.
const FRESH_SECONDS = 0.07;
const MOST_KEPT = 64;
const SAMPLE_RATE = 22050;

export class Speaker {
  /** Called when `isOn` may have changed. */
  onchange = () => {};
  #game;
  #wanted = localStorage.getItem("sound") !== "off";
  #context = null;
  /** By name: an AudioBuffer, or null while it is on its way. */
  #sounds = new Map();
  #channels = new Map();

  constructor(game) {
    this.#game = game;
    game.on("joined", () => {
      for (const [name, buffer] of this.#sounds) if (!buffer) this.#sounds.delete(name);
      this.#wake();
      this.#announce();
    });
    game.on("shot", ({ sound }) => this.#follow(game.isMoving && this.isOn ? (sound ?? []) : []));
    game.on("state", () => game.isMoving || this.#follow([]));
    game.on("left", () => this.#follow([]));
    game.link.on("games.wav", (name, wav) => this.#keep(name, wav));
    for (const gesture of ["click", "keydown"]) addEventListener(gesture, () => this.#wake());
  }

  /** A browser allows no sound until the person has clicked or pressed something. */
  get isOn() {
    return this.#wanted && this.#context !== null;
  }

  toggle() {
    this.#wanted = !this.isOn;
    localStorage.setItem("sound", this.#wanted ? "on" : "off");
    this.#wake();
    this.#announce();
  }

  #wake() {
    if (this.#context || !this.#wanted || !navigator.userActivation.hasBeenActive) return;
    this.#context = new AudioContext();
    this.#announce();
  }

  #announce() {
    if (this.#game.state) this.#game.link.tell("games.options", { sound: this.isOn });
    this.onchange();
  }

  async #keep(name, wav) {
    // At Pyxel's own rate, so that the parts of a tune join without a click.
    const decoder = new OfflineAudioContext(1, 1, SAMPLE_RATE);
    this.#sounds.set(name, await decoder.decodeAudioData(wav.slice().buffer));
  }

  #follow(sounding) {
    for (const [number, channel] of this.#channels) {
      if (sounding.some((each) => each.channel === number)) continue;
      // One that is about to end may ring out: it started a little late.
      if (channel.source.loop || channel.source.buffer.duration - channel.at > 2 * FRESH_SECONDS) channel.source.stop();
      this.#channels.delete(number);
    }
    for (const each of sounding) this.#keepUp(each);
    const inUse = this.#sounds.size > MOST_KEPT && sounding.flatMap(({ sounds }) => sounds.map(([name]) => name));
    if (inUse) for (const name of this.#sounds.keys()) if (!inUse.includes(name)) this.#sounds.delete(name);
  }

  #keepUp({ channel: number, sounds, at, loops, gain }) {
    const context = this.#context;
    const speed = this.#game.state.speed;
    const tune = JSON.stringify([sounds, loops, speed]);
    const old = this.#channels.get(number);
    if (old?.tune === tune) {
      const length = old.source.buffer.duration;
      const drift = Math.abs((context.currentTime - old.began) * speed - at);
      const off = loops ? Math.min(drift % length, length - (drift % length)) : drift;
      if (off < MOST_DRIFT_SECONDS * Math.max(1, speed) && (loops || at > old.at)) {
        old.at = at;
        old.volume.gain.value = gain;
        return;
      }
    }
    const buffer = old?.tune === tune ? old.source.buffer : this.#join(sounds);
    old?.source.stop();
    this.#channels.delete(number);
    if (!buffer) return;
    const source = new AudioBufferSourceNode(context, { buffer, loop: loops, playbackRate: speed });
    const volume = new GainNode(context, { gain });
    const offset = at < FRESH_SECONDS ? 0 : loops ? at % buffer.duration : at;
    source.connect(volume).connect(context.destination);
    source.start(0, offset);
    this.#channels.set(number, { tune, source, volume, at, began: context.currentTime - offset / speed });
  }

  /** The sounds one after another, or null until all of them have arrived. */
  #join(sounds) {
    const names = sounds.filter(([, seconds]) => seconds * SAMPLE_RATE >= 1).map(([name]) => name);
    for (const name of names.filter((each) => !this.#sounds.has(each))) {
      this.#sounds.set(name, null);
      this.#game.link.tell("games.sound", { name });
    }
    const parts = names.map((name) => this.#sounds.get(name));
    if (!parts.length || parts.includes(null)) return null;
    const length = parts.reduce((sum, part) => sum + part.length, 0);
    const whole = new AudioBuffer({ length, sampleRate: SAMPLE_RATE });
    parts.reduce((start, part) => (whole.copyToChannel(part.getChannelData(0), 0, start), start + part.length), 0);
    return whole;
  }
}
