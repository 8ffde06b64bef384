// The screens to start from.

import { fill, h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { livePreview } from "./previews.js";

export function startersView(desk) {
  const grid = startersGrid(desk);
  return { element: h(".stack", viewHeading(desk, "Add a screen"), grid.element), update: grid.update };
}

/** The way back from a view, and its title. */
export function viewHeading(desk, title) {
  return h(".row.heading", h("a.button", { href: desk.href() }, icon("back"), "Back"), h("h2", { tabindex: -1 }, title));
}

export function startersGrid(desk) {
  const tiles = desk.setup.starters.map((starter) => starterTile(desk, starter));
  const grid = h("ul.tiles", tiles.map(({ element }) => element));
  const element = h(
    "section.stack",
    { "aria-label": "Screens to start from" },
    h(".row.spread", h("h3", "Screens to start from"), h("a.button", { href: desk.href("new") }, "Write your own")),
    h("p.quiet", "Add one, then show it or put it in a playlist. Most have sample data until you give them your own sources."),
    grid,
  );
  return {
    element,
    update() {
      grid.style.setProperty("--ratio", desk.size.width / desk.size.height);
      tiles.forEach((tile) => tile.update());
    },
  };
}

function starterTile(desk, { name, title, about }) {
  const preview = livePreview(desk, "preview_starter", name);
  const add = h("button", { "aria-label": `Add ${title}`, onclick: save }, icon("plus"), "Add");
  // The rest of `about` is about sources, and the editor says it.
  const outcome = h("p.note", { role: "status" }, h("span.quiet", about.split(/(?<=\.) /)[0]));

  async function save() {
    const saved = await desk.press(add, "add_starter", { name, panel: desk.panel?.name ?? null });
    if (!saved) return;
    const next = saved.sample && h("a", { href: desk.href("edit", saved.name) }, "Give it your own data");
    fill(outcome, h("span.tag.good", "Saved"), ` as ${saved.name}. `, next);
  }

  const heading = h(".row.spread", h("strong", title), h("span.edit", "Edit"));
  return {
    element: h(
      "li.card.tile",
      h("a", { href: desk.href("new", name), "aria-label": `Edit a copy of ${title}` }, preview.element, heading),
      outcome,
      h(".row.actions", add),
    ),
    update: () => preview.update(),
  };
}
