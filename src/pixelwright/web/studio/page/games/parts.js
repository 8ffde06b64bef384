// Small pieces that several of the game's cards use.

import { h } from "../shell/dom.js";

/** Calls `draw` only when its arguments differ from last time, so that focus and selection last. */
export function whenChanged(draw) {
  let last;
  return (...given) => {
    const now = JSON.stringify(given);
    if (now !== last) draw(...given);
    last = now;
  };
}

/** Setting the same text again would still cost a layout, sixty times a second. */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

export function counted(number, thing) {
  return `${number.toLocaleString("en")} ${thing}${number === 1 ? "" : "s"}`;
}

export function fileName(path) {
  return path.split(/[\\/]/).at(-1);
}

/** A value as the game's own language writes it. */
export function written(value) {
  if (typeof value === "number") return String(Number.isInteger(value) ? value : +value.toFixed(3));
  if (typeof value === "boolean") return value ? "True" : "False";
  if (value === null) return "None";
  if (Array.isArray(value)) return `[${value.map(written).join(", ")}]`;
  if (typeof value !== "object") return JSON.stringify(value);
  return `{${Object.entries(value).map(([name, each]) => `${name}: ${written(each)}`).join(", ")}}`;
}

/** The tools' sentences have names between backticks. */
export function withCode(sentence) {
  return sentence.split("`").map((part, n) => (n % 2 ? h("code", part) : part || null));
}

/** A line of the game, under its file and number. */
export function sourceLine({ path, line, source }) {
  if (!path) return null;
  const place = line ? `${fileName(path)}:${line}` : fileName(path);
  return h(".source", h("code.place", { title: path }, place), source && h("pre", source));
}
