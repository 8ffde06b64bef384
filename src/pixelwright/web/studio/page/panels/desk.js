// What the views of the Panels page share: the server's state, its clock, and calls to it.

import { Leds, bytesOf } from "./leds.js";
import { report } from "./words.js";

export class Desk {
  /** What panels/section.py's `setup` gives. */
  setup = null;
  /** The latest `panels.state`. */
  state = null;
  /** The name of the panel in the address. */
  chosen = "default";
  #lead = 0;
  #pictures = new Map();

  constructor(link, changed) {
    this.link = link;
    this.changed = changed;
    link.on("panels.state", (state) => {
      this.state = state;
      this.#lead = new Date(state.now) - Date.now();
      state.panels.forEach((panel) => this.#fetchPicture(panel));
      changed();
    });
  }

  /** Undefined when none is set up. */
  get panel() {
    return this.state.panels.find(({ name }) => name === this.chosen) ?? this.state.panels[0];
  }

  /** What screens are drawn at. */
  get size() {
    const { width, height } = this.panel ?? this.setup.size;
    return { width, height };
  }

  /** The address of a view of the chosen panel. */
  href(...place) {
    return `#panels/${[this.panel?.name ?? "default", ...place].map(encodeURIComponent).join("/")}`;
  }

  call(operation, args) {
    return this.link.call(`panels.${operation}`, args);
  }

  /** As `call`, for a button: it is busy meanwhile, and a failure is shown. Undefined if it failed. */
  async press(button, operation, args, failed = report) {
    if (button.ariaBusy) return undefined;
    button.ariaBusy = "true";
    try {
      return (await this.call(operation, args)) ?? true;
    } catch (error) {
      failed(error);
      return undefined;
    } finally {
      button.ariaBusy = null;
    }
  }

  /** Seconds since a time, by the server's clock. */
  since(time) {
    return (Date.now() + this.#lead - new Date(time)) / 1000;
  }

  /** Hours and minutes where the server is, which is what a schedule goes by. */
  get localTime() {
    const [, sign, hours, minutes] = this.state.now.match(/([+-])(\d\d):(\d\d)$/) ?? [0, "+", 0, 0];
    const offset = Number(`${sign}1`) * (hours * 60 + Number(minutes));
    return new Date(Date.now() + this.#lead + offset * 60_000).toISOString().slice(11, 16);
  }

  /** Light these LEDs as that panel is lit. */
  mirror(leds, panel) {
    const { picture, unlit } = this.#pictures.get(panel.name);
    const { screenOn, brightness } = panel.deviceState ?? {};
    leds.show((panel.picture && screenOn !== false && picture) || unlit, brightness);
  }

  async #fetchPicture({ name, width, height, picture: digest }) {
    const held = this.#pictures.get(name) ?? {};
    this.#pictures.set(name, held);
    if (held.unlit?.width !== width || held.unlit?.height !== height) held.unlit = { width, height };
    if (!digest) Object.assign(held, { digest: null, picture: null });
    if (!digest || digest === held.digest) return;
    held.digest = digest;
    const picture = await this.call("picture", { panel: name }).then(unpack, () => null);
    if (held.digest !== digest) return;
    // Without one, the next news asks again.
    Object.assign(held, { picture, digest: picture && digest });
    this.changed();
  }
}

/** A picture from pictures.py, as `Leds` takes it. */
export async function unpack(sent) {
  if (!sent) return null;
  const { pixels, ...shape } = sent;
  const inflated = new Response(bytesOf(pixels)).body.pipeThrough(new DecompressionStream("deflate"));
  return { ...shape, rgb: new Uint8Array(await new Response(inflated).arrayBuffer()) };
}

/** LEDs of the size that screens are drawn at, until they are given a picture. */
export function blankLeds(desk, label, options) {
  const leds = new Leds(label, options);
  leds.show(desk.size);
  return leds;
}

const storedIn = (storage) => ({
  get: (key) => JSON.parse(storage.getItem(`panels ${key}`)),
  set(key, value) {
    storage.removeItem(`panels ${key}`);
    try {
      if (value) storage.setItem(`panels ${key}`, JSON.stringify(value));
    } catch {
      // Too long to store. It is still in its field.
    }
  },
});

/** What this tab has typed and not yet saved. It outlasts a reload. */
export const drafts = storedIn(sessionStorage);
/** Playlists that were stopped here, of which the server keeps nothing. They outlast the tab. */
export const stopped = storedIn(localStorage);

/** Change an element's children only if they would read differently, and not while any is selected. */
export function refill(element, ...children) {
  const selection = getSelection();
  if (!selection.isCollapsed && element.contains(selection.anchorNode)) return;
  const fresh = element.cloneNode();
  fresh.append(...children.flat(Infinity).filter(Boolean));
  if (!fresh.isEqualNode(element)) element.replaceChildren(...fresh.childNodes);
}
