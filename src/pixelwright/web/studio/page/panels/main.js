// The Panels section. Its places are PANEL, PANEL/add, PANEL/new, PANEL/new/STARTER and
// PANEL/edit/SCREEN. A view has an `element`, and an `update` that is called on any news and each
// second.

import { fill, useStyles } from "../shell/dom.js";
import { Desk } from "./desk.js";
import { editorView } from "./editor.js";
import { homeView } from "./home.js";
import { startersView } from "./starters.js";
import { report } from "./words.js";

export async function mount(root, link) {
  await Promise.all(["leds.css", "panels.css"].map((name) => useStyles(new URL(name, import.meta.url))));
  const desk = new Desk(link, update);
  let place = null;
  let view = null;
  let built = "";

  function update() {
    if (!(place && desk.setup && desk.state) || document.hidden) return;
    const [panel, kind, name] = place;
    desk.chosen = panel;
    const wanted = JSON.stringify([desk.panel?.name, kind, name, desk.state.panels.map((each) => each.name), desk.setup]);
    if (wanted !== built) {
      const focused = view?.element.contains(document.activeElement) && document.activeElement.getAttribute("href");
      const first = !view;
      built = wanted;
      view?.close?.();
      if (kind === "add") view = startersView(desk);
      else if (kind === "new") view = editorView(desk, { starter: name });
      else if (kind === "edit" && name) view = editorView(desk, { saved: name });
      else view = homeView(desk);
      fill(root, view.element);
      view.update();
      if (!first) arrive(focused);
    }
    view.update();
  }

  /** Focus stays on the link that was followed if it is still there, or else goes to the new heading. */
  function arrive(href) {
    scrollTo(0, 0);
    const same = [...root.querySelectorAll(".wall a")].find((anchor) => anchor.getAttribute("href") === href);
    (same ?? root.querySelector("h2[tabindex]"))?.focus({ preventScroll: true });
  }

  function watch() {
    link.tell("panels.watch", { on: Boolean(place) && !document.hidden });
    update();
  }

  link.whenConnected(() => {
    desk.call("setup").then((setup) => ((desk.setup = setup), update()), report);
    watch();
  });
  document.addEventListener("visibilitychange", watch);
  setInterval(update, 1000);
  return {
    show: (given) => ((place = given), watch()),
    hide: () => ((place = null), watch()),
  };
}
