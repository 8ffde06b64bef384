// A field for JSON, with colours, line numbers, and marks where it is wrong.

import { h } from "../shell/dom.js";

const TOKEN = /("(?:[^"\\\n]|\\.)*"?)(\s*:)?|[{}[\],]|[^\s"{}[\],:]+/g;
// Colouring a longer line at each key would slow typing down.
const LONGEST_COLOURED_LINE = 10_000;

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
  // What each line of the copy was made from.
  #lines = [];
  #typed;

  /** `typed` is called after each change that the person makes. */
  constructor(attributes, typed) {
    this.#typed = () => (this.mark([]), typed());
    this.area = h("textarea", { spellcheck: "false", autocapitalize: "off", autocomplete: "off", autocorrect: "off", ...attributes });
    this.area.oninput = this.#typed;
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
    // A browser may report each line as an input of its own.
    this.area.oninput = null;
    document.execCommand("insertText", false, text);
    this.area.oninput = this.#typed;
    this.#typed();
    this.select([0, 0]);
  }

  /** Underline these `[start, end]` ranges, and no others. */
  mark(ranges) {
    this.area.ariaInvalid = ranges.length ? "true" : null;
    let offset = 0;
    const lines = this.text.split("\n").map((text) => {
      const marks = ranges.map((range) => range.map((at) => at - offset)).filter(([start, end]) => start < text.length && end > 0);
      offset += text.length + 1;
      return { text, marks, key: `${marks}/${text}` };
    });
    // Only the lines between the first and the last that differ are made again.
    const [before, rows] = [this.#lines, [...this.#copy.children]];
    const most = Math.min(before.length, lines.length);
    let [head, tail] = [0, 0];
    while (head < most && before[head].key === lines[head].key) head++;
    while (head + tail < most && before.at(-1 - tail).key === lines.at(-1 - tail).key) tail++;
    rows.slice(head, rows.length - tail).forEach((row) => row.remove());
    for (const line of lines.slice(head, lines.length - tail)) this.#copy.insertBefore(colouredLine(line), rows[rows.length - tail] ?? null);
    this.#lines = lines;
    // The area is as tall as the copy, but may have scrolled in the moment before that grew.
    this.area.scrollTop = 0;
  }

  select([start, end]) {
    this.area.focus({ preventScroll: true });
    this.area.setSelectionRange(start, end);
    this.#copy.children[lineOf(this.text, start) - 1].scrollIntoView({ block: "center" });
  }
}

function colouredLine({ text, marks }) {
  const parts = [];
  let done = 0;
  for (const { 0: token, 1: string, 2: colon, index } of text.length <= LONGEST_COLOURED_LINE ? text.matchAll(TOKEN) : []) {
    const kind = colon ? "key" : string ? (/\{[{%]/.test(string) ? "template" : "string") : /^[{}[\],]/.test(token) ? "sign" : "number";
    const isMarked = marks.some(([start, end]) => start < index + token.length && end > index);
    parts.push(text.slice(done, index), h(`${isMarked ? "mark" : "span"}.${kind}`, token));
    done = index + token.length;
  }
  return h(marks.length ? ".line.wrong" : ".line", parts, text.slice(done));
}
