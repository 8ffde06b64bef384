// Building the page. Strings only ever become text nodes and attribute values.

import { icon } from "./icons.js";

/**
 * `h("button.primary", {onclick, "aria-label": "Play"}, "text", child, [more])`.
 * Null, undefined and false are left out, as attributes and as children.
 */
export function h(tag, ...rest) {
  const [name, ...classes] = tag.split(".");
  const element = document.createElement(name || "div");
  if (classes.length) element.classList.add(...classes);
  const attributes = rest[0]?.constructor === Object ? rest.shift() : {};
  for (const [key, value] of Object.entries(attributes)) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (key === "style") for (const pair of Object.entries(value)) element.style.setProperty(...pair);
    else if (key === "value") element.value = value ?? "";
    else if (present(value)) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, rest);
}

/** Replace an element's children. */
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(present));
  return element;
}

/** A button that shows only an icon, and still has a name. */
export function iconButton(name, label, onclick) {
  return h("button.icon", { type: "button", "aria-label": label, title: label, onclick }, icon(name));
}

/** A titled box. */
export function card(title, ...children) {
  return h("section.card", { "aria-label": title }, h("h3", title), children);
}

/** Add a style sheet, given as `new URL("games.css", import.meta.url)`. Resolves once it applies. */
export function useStyles(url) {
  return new Promise((done) => {
    document.head.append(h("link", { rel: "stylesheet", href: url, onload: done, onerror: done }));
  });
}

/** A passing message. `action` is `{label, run}`, such as Undo; `tone` is "good" or "bad". */
export function toast(text, { tone = "good", action, seconds = action || tone === "bad" ? 12 : 6 } = {}) {
  const box = h(
    `.toast.${tone}`,
    h("span", text),
    action && h("button", { onclick: () => (box.remove(), action.run()) }, action.label),
    iconButton("close", "Dismiss", () => box.remove()),
  );
  const toasts = document.getElementById("toasts");
  toasts.append(box);
  while (toasts.children.length > 3) toasts.firstChild.remove();
  setTimeout(() => box.matches(":hover, :focus-within") || box.remove(), seconds * 1000);
}

/** Show a failed call, with its remedy. */
export function complain(error) {
  toast([error.message, error.hint].filter(Boolean).join(" "), { tone: "bad" });
}

function present(value) {
  return value !== null && value !== undefined && value !== false;
}
