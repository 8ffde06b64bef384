// A field for JSON, with colours, line numbers, and marks where it is wrong.

import { fill, h } from "../shell/dom.js";

const TOKEN = /("(?:[^"\\\n]|\\.)*"?)(\s*:)?|[{}[\],]|[^\s"{}[\],:]+/g;
// Colouring more than this at each key would slow typing down.
const MOST_COLOURED = 60_000;

/**
 * Where the field at `path` is in `text`, as `[start, end]`: its key and, if that is no object or
 * list, its value. A field that is not there is found at the nearest one that would hold it.
 */
export function locate(text, path) {
  const open = [];
  let best = { depth: -1, range: [0, 0] };
  let key = null;
  for (const { 0: token, 1: string, 2: colon, index } of text.matchAll(TOKEN)) {
    const holder = open.at(-1);
    if (colon && holder) [holder.step, key] = [unquote(string), index];
    else if (token === "}" || token === "]") open.pop();
    else if (token === ",") holder?.isList && holder.step++;
    else {
      const isOnPath = open.every(({ step }, depth) => String(step) === path[depth]);
      if (isOnPath && open.length >= best.depth) best = { depth: open.length, range: [key ?? index, index + token.length] };
      if (token === "{" || token === "[") open.push({ isList: token === "[", step: 0 });
      key = null;
    }
  }
  return best.range;
}

/** The range of the word at a line and column, which count from 1 and in code points, as Python's do. */
export function rangeAt(text, line, column) {
  const lines = text.split("\n");
  const before = [...lines.slice(0, line - 1), [...(lines[line - 1] ?? "")].slice(0, column - 1).join("")].join("\n");
  const [word] = text.slice(before.length).match(/^[^\s,:]{1,40}|^\S/) ?? [];
  return word ? [before.length, before.length + word.length] : [Math.max(0, before.trimEnd().length - 1), before.trimEnd().length];
}

export function lineOf(text, offset) {
  return text.slice(0, offset).split("\n").length;
}

function unquote(string) {
  try {
    return JSON.parse(string);
  } catch {
    return string;
  }
}

/** A plain text area, lying transparent over a coloured copy of its text. */
export class JsonField {
  #copy = h(".copy", { "aria-hidden": "true" });
  #marks = [];

  constructor(attributes) {
    this.area = h("textarea", { spellcheck: "false", autocapitalize: "off", autocomplete: "off", autocorrect: "off", ...attributes });
    this.area.addEventListener("input", () => this.mark([]));
    this.element = h(".json", h(".sheet", this.#copy, this.area));
  }

  get text() {
    return this.area.value;
  }

  set text(text) {
    this.area.value = text;
    this.mark([]);
  }

  /** Replace all of it as if that were typed, so that Ctrl+Z takes it back. */
  retype(text) {
    this.area.focus({ preventScroll: true });
    this.area.select();
    document.execCommand("insertText", false, text);
    this.area.setSelectionRange(0, 0);
    this.#copy.firstChild.scrollIntoView({ block: "center" });
  }

  /** Underline these `[start, end]` ranges, and no others. */
  mark(ranges) {
    this.#marks = ranges;
    this.area.ariaInvalid = ranges.length ? "true" : null;
    const coloured = this.text.length <= MOST_COLOURED;
    let start = 0;
    const lines = this.text.split("\n").map((line) => {
      const element = this.#line(line, start, coloured);
      start += line.length + 1;
      return element;
    });
    fill(this.#copy, lines);
  }

  select([start, end]) {
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(start, end);
    this.#copy.children[lineOf(this.text, start) - 1].scrollIntoView({ block: "center" });
  }

  #line(line, offset, coloured) {
    const isMarked = (from, to) => this.#marks.some(([start, end]) => start < offset + to && end > offset + from);
    const parts = [];
    let done = 0;
    for (const { 0: token, 1: string, 2: colon, index } of coloured ? line.matchAll(TOKEN) : []) {
      const kind = colon ? "key" : string ? (/\{[{%]/.test(string) ? "template" : "string") : /^[{}[\],]/.test(token) ? "sign" : "number";
      parts.push(line.slice(done, index), h(`${isMarked(index, index + token.length) ? "mark" : "span"}.${kind}`, token));
      done = index + token.length;
    }
    return h(isMarked(0, line.length) ? ".line.wrong" : ".line", parts, line.slice(done));
  }
}
