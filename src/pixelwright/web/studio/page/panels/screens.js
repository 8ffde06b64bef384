// The saved screens, as live previews. With none, the screens to start from.

import { h, iconButton, toast } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { refill } from "./desk.js";
import { livePreview } from "./previews.js";
import { startersGrid } from "./starters.js";
import { duration, explain } from "./words.js";

/** `playlist` is the playlist's card, if there is a panel. */
export function screensPart(desk, playlist) {
  const tiles = new Map();
  const grid = h("ul.tiles");
  const problem = h("p.banner.bad", { role: "alert" });
  const add = h("a.button", { href: desk.href("add") }, icon("plus"), "Add a screen");
  const saved = h("section.stack", { "aria-label": "Saved screens" }, h(".row.spread", h("h3", "Saved screens"), add), grid);
  const element = h(".stack", problem, saved);
  // Once offered they stay, so that several can be added without the page moving away.
  let starters = null;
  let toFocus = null;

  function update() {
    const { screens, deleted, storeProblem } = desk.state;
    if (!starters && !screens.length && !storeProblem) element.append((starters = startersGrid(desk)).element);
    starters?.update();
    problem.hidden = !storeProblem;
    refill(problem, storeProblem);
    saved.hidden = !screens.length && !deleted.length;

    const wanted = [
      ...screens.map(({ name, writes }) => ({ key: `${name}/`, make: () => screenTile(name), writes })),
      ...deleted.map((name) => ({ key: `${name}/deleted`, make: () => deletedTile(name) })),
    ].sort((a, b) => a.key.localeCompare(b.key));
    const keys = new Set(wanted.map(({ key }) => key));
    for (const [key, tile] of tiles) {
      if (keys.has(key)) continue;
      tile.element.remove();
      tiles.delete(key);
    }
    wanted.forEach(({ key, make, writes }, index) => {
      if (!tiles.has(key)) grid.insertBefore(tiles.set(key, make()).get(key).element, grid.children[index] ?? null);
      tiles.get(key).update?.(writes);
    });
    grid.style.setProperty("--ratio", desk.size.width / desk.size.height);
    if (tiles.has(toFocus)) {
      tiles.get(toFocus).element.querySelector("a, button").focus();
      toFocus = null;
    }
  }

  function screenTile(name) {
    const note = h("p.note");
    let result = {};
    const preview = livePreview(desk, "preview", name, (drawn) => (result = drawn));
    const show = h("button", { "aria-label": `Show ${name} now`, onclick: showNow }, "Show");
    const queue = h("button", { "aria-label": `Add ${name} to the playlist`, onclick: () => playlist.add(name) }, icon("plus"), "Playlist");
    const remove = iconButton("trash", `Delete ${name}`, async () => {
      if (await desk.press(remove, "delete", { name })) focus(`${name}/deleted`);
    });
    remove.classList.add("plain");

    async function showNow() {
      const shown = await desk.press(show, "show", { panel: desk.panel.name, name });
      if (shown?.queued) toast("It shows after the message that is on the panel.");
      else if (shown) toast(`Sent ${name} to the panel.`);
    }

    const title = h(".row.spread", h("strong", name), h("span.edit", "Edit"));
    return {
      element: h(
        "li.card.tile",
        h("a", { href: desk.href("edit", name), "aria-label": `Edit ${name}` }, preview.element, title),
        h(".about", note, remove),
        playlist && h(".row.actions", show, queue),
      ),
      update(writes) {
        preview.update(writes);
        refill(note, noteOf(result));
      },
    };
  }

  function noteOf({ picture, error, sample, stale, readAt = {} }) {
    if (error) return h("span.problem", explain({ message: error.message }));
    if (!picture) return h("span.quiet", "Drawing…");
    if (sample) return h("span.tag.warn", "Sample data");
    const ages = Object.values(readAt).map((time) => desk.since(time));
    return ages.length && h(stale ? "span.tag.warn" : "span.quiet", `Data is ${duration(Math.max(...ages))} old`);
  }

  function deletedTile(name) {
    const undo = h("button", { "aria-label": `Undo deleting ${name}`, onclick: restore }, "Undo");
    async function restore() {
      const restored = await desk.press(undo, "restore", { name });
      if (restored && restored !== name) toast(`Another screen has its name, so it is back as ${restored}.`);
      if (restored) focus(`${restored}/`);
    }
    return { element: h("li.tile.deleted", h("p", "Deleted ", h("strong", name)), undo) };
  }

  function focus(key) {
    toFocus = key;
    update();
  }

  return { element, update };
}
