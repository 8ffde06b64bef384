// Panels as they are now: their LEDs, what they show and why, their data's age and their errors.

import { h } from "../shell/dom.js";
import { refill } from "./desk.js";
import { Leds } from "./leds.js";
import { duration, panelTitle, sentence, showing } from "./words.js";

const KINDS = { pixoo: "Pixoo", wled: "WLED" };
// An older error is still listed, but no longer flags its panel.
const RECENT_SECONDS = 300;

/** Every panel, side by side. Each is a link to its own view. */
export function wall(desk) {
  const frames = desk.state.panels.map(({ name }) => {
    const leds = new Leds(`The LEDs of ${panelTitle({ name })}`);
    const caption = h(".caption");
    const current = name === desk.panel.name && "true";
    return { leds, caption, anchor: h("a", { href: `#panels/${encodeURIComponent(name)}`, "aria-current": current }, leds.element, caption) };
  });
  return {
    element: h("nav.wall", { "aria-label": "Panels" }, frames.map(({ anchor }) => anchor)),
    update() {
      desk.state.panels.forEach((panel, index) => {
        const { leds, caption, anchor } = frames[index];
        const { tone = "idle", what } = showing(panel, desk);
        const errors = panel.errors?.filter(({ lastAt }) => desk.since(lastAt) < RECENT_SECONDS).length;
        anchor.style.setProperty("--ratio", panel.width / panel.height);
        desk.mirror(leds, panel);
        refill(
          caption,
          h(`span.lamp.${tone}`, h("strong", panelTitle(panel))),
          errors && h("span.tag.bad", errors > 1 ? `${errors} errors` : "1 error"),
          h("span.quiet.what", what),
        );
      });
    },
  };
}

/** The chosen panel. */
export function statusCard(desk) {
  const { name } = desk.panel;
  const leds = new Leds("What the panel shows", { halo: true });
  const [about, heading, why, unlit] = [h("span.quiet"), h("p.showing"), h("p.quiet"), h("p.unlit")];
  const [facts, errors] = [h("ul.facts"), h("ul.errors")];
  const dismiss = h("button", { onclick: () => desk.press(dismiss, "dismiss", { panel: name }) }, "Dismiss the message");
  const errorsPart = h(".stack", h("h3", "Latest errors"), errors);
  const element = h(
    "section.card.status",
    { "aria-label": "Now showing" },
    h(".row.spread", h("h2", { tabindex: -1 }, panelTitle({ name })), about),
    h(".backdrop", leds.element, unlit),
    h("div", heading, why),
    facts,
    dismiss,
    errorsPart,
  );

  function update() {
    const { panel } = desk;
    const now = showing(panel, desk);
    desk.mirror(leds, panel);
    refill(about, `${panel.width}×${panel.height} ${KINDS[panel.kind]} · `, panel.viewerUrl ? "emulated" : panel.address);
    refill(heading, h(`span.lamp.${now.tone ?? "idle"}`), now.what);
    refill(why, now.why);
    refill(unlit, now.unlit);
    refill(facts, factsOf(panel));
    refill(errors, (panel.errors ?? []).map(errorRow));
    dismiss.hidden = !(panel.notifications?.length || panel.showing === "notification");
    facts.hidden = !facts.children.length;
    errorsPart.hidden = !errors.children.length;
  }

  function factsOf({ showing: kind, playlist, readAt, stale = [], notifications = [], pushWaits, notices = [] }) {
    const age = (time) => duration(desk.since(time));
    const isStale = (source) => stale.some((each) => each.screen === playlist.current && each.source === source);
    const fresh = Object.entries((kind === "playlist" && readAt) || {}).filter(([source]) => !isStale(source));
    return [
      fresh.map(([source, time]) => h("li", "The data ", h("code", source), ` is ${age(time)} old.`)),
      stale.map(({ screen, source, readAt: time }) =>
        h("li.banner.warn", h("span", "The data ", h("code", source), ` of ${screen} is ${age(time)} old, as no newer can be read.`)),
      ),
      notifications.slice(1).map(({ summary }) => h("li", `Waiting: ${summary}`)),
      pushWaits && h("li", "A picture waits behind the message."),
      notices.map((notice) => h("li.banner.warn", h("span", sentence(notice)))),
    ];
  }

  function errorRow({ subject, message, times, lastAt }) {
    const when = `${times > 1 ? `${times} times, last ` : ""}${duration(desk.since(lastAt))} ago`;
    return h("li", h("strong", subject), " ", h("span.quiet", when), h("p", sentence(message)));
  }

  return { element, update };
}
