// A picture as a panel's glowing LEDs, of any shape. The emulator's page uses it too.

import { h } from "../shell/dom.js";

const PLATE = "5 5 6";
const UNLIT = "#0f0f14";
// Below this many device pixels an LED cannot look round.
const SMALLEST_ROUND_PITCH = 5;
const stillness = matchMedia("(prefers-reduced-motion: reduce)");

const views = new WeakMap();
const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => views.get(target).paint()));
const sightings = new IntersectionObserver(
  (entries) => entries.forEach(({ target, isIntersecting }) => views.get(target).sighted(isIntersecting)),
  { rootMargin: "200px" },
);

/**
 * `element` is as wide as its parent and has the picture's shape, up to the CSS length
 * `--leds-height`. With `halo` the panel also lights the wall behind it.
 */
export class Leds {
  /** Whether it is in or near the window. Only then is it painted. */
  inSight = false;
  /** Called when it comes into the window. */
  onsight = () => {};
  #picture = null;
  #level = 1;
  #began = 0;
  #timer = 0;
  #plate = null;
  #dots = h("canvas.dots");
  #light;
  #case;

  constructor(label, { halo = false } = {}) {
    this.#light = h("canvas.halo", { hidden: !halo });
    this.#case = h(".case", this.#light, this.#dots);
    this.element = h(".leds", { role: "img", "aria-label": label }, this.#case);
    views.set(this.element, this);
    resizes.observe(this.element);
    sightings.observe(this.element);
  }

  /** `{width, height, rgb, delayMs}`. `rgb` holds one frame or several; without it all is unlit. */
  show(picture, brightness = 100) {
    // Brightness scales the light, and a screen's levels are not linear in light.
    const level = (brightness / 100) ** (1 / 2.2);
    if (picture === this.#picture && level === this.#level) return;
    if (picture !== this.#picture) this.#began = performance.now();
    this.#picture = picture;
    this.#level = level;
    this.element.style.setProperty("--leds-shape", `${picture.width} / ${picture.height}`);
    this.paint();
  }

  sighted(inSight) {
    this.inSight = inSight;
    this.paint();
    if (inSight) this.onsight();
  }

  paint() {
    clearTimeout(this.#timer);
    if (!(this.#picture && this.inSight && this.element.clientWidth)) return;
    const { width, height, rgb, delayMs } = this.#picture;
    const frames = rgb ? rgb.length / (width * height * 3) : 1;
    const moves = frames > 1 && !stillness.matches;
    const elapsed = performance.now() - this.#began;
    // A scroll's first frame is empty.
    this.#paintLight(moves ? Math.floor(elapsed / delayMs) % frames : Math.floor(frames / 2));
    this.#paintDots(this.#fit());
    if (moves) {
      this.#timer = setTimeout(() => requestAnimationFrame(() => this.paint()), delayMs - (elapsed % delayMs));
    }
  }

  /** Size the canvas so that each LED has a whole number of device pixels, and return that. */
  #fit() {
    const { width, height } = this.#picture;
    const frame = this.#case.offsetWidth - this.#case.clientWidth;
    const room = Math.min((this.element.clientWidth - frame) / width, (this.element.clientHeight - frame) / height);
    const pitch = Math.max(1, Math.floor(room * devicePixelRatio));
    const side = Math.min(room, pitch / devicePixelRatio);
    resize(this.#dots, width * pitch, height * pitch);
    Object.assign(this.#dots.style, { width: `${width * side}px`, height: `${height * side}px` });
    return pitch;
  }

  #paintLight(frame) {
    const { width, height, rgb } = this.#picture;
    const image = new ImageData(width, height);
    for (let led = 0, from = frame * width * height * 3; led < width * height; led++) {
      for (let channel = 0; channel < 3; channel++) image.data[led * 4 + channel] = rgb ? rgb[from++] * this.#level : 0;
      image.data[led * 4 + 3] = 255;
    }
    resize(this.#light, width, height);
    this.#light.getContext("2d").putImageData(image, 0, 0);
  }

  #paintDots(pitch) {
    const pen = this.#dots.getContext("2d");
    const whole = [0, 0, this.#dots.width, this.#dots.height];
    if (this.#plate?.pitch !== pitch) this.#plate = { pitch, pattern: pen.createPattern(plateCell(pitch), "repeat") };
    pen.save();
    pen.imageSmoothingEnabled = false;
    pen.drawImage(this.#light, ...whole);
    if (pitch > 2) Object.assign(pen, { globalCompositeOperation: "screen", fillStyle: UNLIT }).fillRect(...whole);
    Object.assign(pen, { globalCompositeOperation: "source-over", fillStyle: this.#plate.pattern }).fillRect(...whole);
    // Enlarged smoothly, each LED's light spills over the plate around it.
    Object.assign(pen, { globalCompositeOperation: "lighten", globalAlpha: 0.45, imageSmoothingEnabled: true });
    pen.drawImage(this.#light, ...whole);
    pen.restore();
  }
}

/** One cell of the front plate: opaque but for a soft-edged LED, or a grid line if that is too fine. */
function plateCell(pitch) {
  const cell = h("canvas", { width: pitch, height: pitch });
  const pen = cell.getContext("2d");
  const middle = pitch / 2;
  if (pitch >= SMALLEST_ROUND_PITCH) {
    pen.fillStyle = pen.createRadialGradient(middle, middle, 0, middle, middle, middle);
    for (const [reach, cover] of [[0.6, 0], [0.8, 0.15], [0.96, 1]]) pen.fillStyle.addColorStop(reach, `rgb(${PLATE} / ${cover})`);
    pen.fillRect(0, 0, pitch, pitch);
  } else if (pitch > 2) {
    pen.fillStyle = `rgb(${PLATE} / 0.55)`;
    pen.fillRect(pitch - 1, 0, 1, pitch);
    pen.fillRect(0, pitch - 1, pitch, 1);
  }
  return cell;
}

function resize(canvas, width, height) {
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
}

/** The bytes of base64 text. */
export function bytesOf(text) {
  return Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
}
