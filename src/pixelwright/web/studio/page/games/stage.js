// The game's screen, at a whole number of the display's pixels for each of its own.

import { fill, h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { whenChanged } from "./parts.js";

const OPAQUE_BLACK = 0xff000000;
const ENDINGS = { crash: "Crashed", hang: "Hung", quit: "The game quit" };

export class Stage {
  canvas = h("canvas", { role: "application", "aria-label": "The game's screen", tabindex: 0, width: 160, height: 120 });
  /** Lies over the picture. Place things in it by percentages. */
  marks = h(".marks");
  #context = this.canvas.getContext("2d", { alpha: false });
  #picture = h(".picture", this.canvas, this.marks);
  #image = null;
  #palette = "";
  #colors = new Uint32Array(256);

  constructor(game) {
    const notice = h(".notice");
    this.element = h(".stage", this.#picture, notice);
    new ResizeObserver(() => this.#fit()).observe(this.element);
    game.on("shot", (shot, pixels) => this.#paint(shot, pixels));
    game.on("left", () => this.#blank());
    const tell = whenChanged((kind, canGoBack) => {
      this.element.dataset.notice = kind ?? "";
      const back = canGoBack && h("button", { onclick: () => game.step(-1) }, icon("back"), "The frame before");
      fill(
        notice,
        kind === "start" && h("button.primary.start", { onclick: () => game.ask("play") }, icon("play"), "Play"),
        kind === "seeking" && h("span.tag", "Finding the frame…"),
        kind in ENDINGS && [h(`span.tag.${kind === "quit" ? "info" : "bad"}`, ENDINGS[kind]), back],
      );
    });
    game.on("state", (state) => {
      const still = !game.isMoving && !state.failure;
      const kind = !state.arrived ? "seeking" : state.frames === 1 ? "start" : null;
      tell(game.ending?.kind ?? (still ? kind : null), state.frame > 0);
    });
  }

  /** The game's pixel under a pointer, which may be off its screen. */
  pixelAt({ clientX, clientY }) {
    const { left, top, width, height } = this.canvas.getBoundingClientRect();
    return [
      Math.floor(((clientX - left) * this.canvas.width) / width),
      Math.floor(((clientY - top) * this.canvas.height) / height),
    ];
  }

  /** The palette's number, and the colour as CSS writes it. */
  colorAt(x, y) {
    const index = this.pixels?.[y * this.canvas.width + x];
    return index === undefined ? null : { index, css: `#${this.#palette.slice(6 * index, 6 * index + 6) || "000000"}` };
  }

  #paint({ frame, size, palette }, pixels) {
    // A game whose process died has no last picture, so the one before it stays.
    if (!pixels) return;
    const [width, height] = size;
    if (this.#image?.width !== width || this.#image.height !== height) {
      Object.assign(this.canvas, { width, height });
      this.#image = this.#context.createImageData(width, height);
      this.#fit();
    }
    if (palette !== this.#palette) this.#readPalette(palette);
    const colors = this.#colors;
    const out = new Uint32Array(this.#image.data.buffer);
    for (let at = 0; at < out.length; at++) out[at] = colors[pixels[at]];
    this.#context.putImageData(this.#image, 0, 0);
    this.pixels = pixels;
    this.canvas.dataset.frame = frame;
  }

  #blank() {
    this.#context.clearRect(0, 0, this.canvas.width, this.canvas.height);
    this.pixels = null;
    delete this.canvas.dataset.frame;
  }

  #readPalette(palette) {
    this.#palette = palette;
    const bytes = new Uint8Array(this.#colors.fill(OPAQUE_BLACK).buffer);
    (palette.match(/../g) ?? []).forEach((pair, n) => (bytes[n + Math.floor(n / 3)] = parseInt(pair, 16)));
  }

  #fit() {
    const { width, height } = this.canvas;
    this.element.style.setProperty("--shape", width / height);
    const most = devicePixelRatio * Math.min(this.element.clientWidth / width, this.element.clientHeight / height);
    const scale = (Math.floor(most) || most) / devicePixelRatio;
    this.#picture.style.width = `${width * scale}px`;
    this.#picture.style.height = `${height * scale}px`;
  }
}
