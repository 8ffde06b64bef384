// A playlist's schedule: how the panel is lit from each time of day.

import { h, iconButton } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { refill } from "./desk.js";

const WEEK = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];
const MOON = "..###... .###.... ###..... ###..... ###..... ####...# .######. ..####..";
const short = (day) => day.slice(0, 3).toLowerCase();
const entryAt = (at, screen, brightness = null) => ({ at, days: null, brightness, screen });

/** Its fields write to `entries`, and then call `edited`, as in playlist.js. */
export function scheduleRows(desk, entries, edited) {
  const clock = h("span.quiet");

  function add() {
    const first = entries.length;
    const usual = desk.panel.deviceState?.brightness || 80;
    entries.push(...(first ? [entryAt("20:00", "on", 30)] : [entryAt("22:30", "off"), entryAt("07:00", "on", usual)]));
    edited(`[name="schedule.${first}.at"]`);
  }

  function row(entry, index) {
    const path = `schedule.${index}`;
    const which = `of entry ${index + 1}`;
    const at = h("input", { type: "time", required: true, name: `${path}.at`, value: entry.at, "aria-label": `Time ${which}` });
    at.oninput = () => ((entry.at = at.value), edited());
    const screen = h("select", { "aria-label": `Screen ${which}` }, ["on", "off"].map((value) => h("option", { value, selected: value === entry.screen }, `Screen ${value}`)));
    const brightness = h("input", { type: "number", min: 0, max: 100, name: `${path}.brightness`, value: entry.brightness, placeholder: "same", "aria-label": `Brightness ${which}` });
    const level = h("label.row", { hidden: entry.screen === "off" }, "at", brightness, "%");
    screen.oninput = brightness.oninput = () => {
      level.hidden = screen.value === "off";
      entry.screen = screen.value;
      entry.brightness = level.hidden || !brightness.value ? null : brightness.valueAsNumber;
      edited();
    };
    const days = WEEK.map((day) => {
      const pressed = String(entry.days?.includes(short(day)) ?? true);
      return h("button", { type: "button", "aria-label": day, "aria-pressed": pressed, onclick: toggle }, day.slice(0, 2));
    });

    function toggle({ currentTarget }) {
      const chosen = WEEK.filter((_, place) => (days[place].ariaPressed === "true") !== (days[place] === currentTarget));
      if (!chosen.length) return;
      days.forEach((button, place) => (button.ariaPressed = String(chosen.includes(WEEK[place]))));
      entry.days = chosen.length < WEEK.length ? chosen.map(short) : null;
      edited();
    }

    const remove = iconButton("close", `Remove entry ${index + 1}`, () => (entries.splice(index, 1), edited('[name="schedule"]')));
    remove.classList.add("plain");
    return h("li.entry", { "data-field": path }, h(".row", at, screen, level), h(".days", { role: "group", "aria-label": `Days ${which}` }, days), remove);
  }

  const more = h("button", { type: "button", name: "schedule", onclick: add }, icon(entries.length ? "plus" : MOON), entries.length ? "Add a time" : "Add a night schedule");
  return {
    element: h(".stack.schedule", { "data-field": "schedule" }, entries.length > 0 && [h(".row.spread", h("h3", "Schedule"), clock), h("ol.stack", entries.map(row))], h(".row", more)),
    update: () => refill(clock, `By the server's clock, now ${desk.localTime}`),
  };
}
