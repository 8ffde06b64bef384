// A panel's playlist. It shows the one that runs, until a change makes that a draft to apply.

import { fill, h, iconButton, toast } from "../shell/dom.js";
import { drafts, refill, stopped } from "./desk.js";
import { livePreview } from "./previews.js";
import { scheduleRows } from "./schedule.js";
import { explain, issuesOf, markdown, sentence } from "./words.js";

const SKIPPED = { when: "Skipped: its condition is false", old: "Skipped: its data is too old", failed: "Skipped: it fails" };
const SECONDS = { type: "number", min: 0.1, max: 86400, step: "any", required: true, inputmode: "decimal" };

export function playlistCard(desk) {
  const panel = desk.panel.name;
  const key = `playlist ${panel}`;
  const inService = Boolean(desk.setup.settingsFile);
  const [state, problem, elsewhere] = [h("span", { tabindex: -1 }), h(".banner.bad", { role: "alert", hidden: true }), h("p.banner.warn")];
  const advice = h("p.banner.info", { role: "status", hidden: true });
  const body = h(".stack");
  const picker = h("select", { "aria-label": "Screen to add" });
  const adder = h(".row.adder", picker, h("button", { type: "button", onclick: () => add(picker.value) }, "Add to the playlist"));
  const apply = h("button.primary");
  const discard = h("button", { type: "button", onclick: () => (replace(null), state.focus()) }, "Discard");
  const stop = h("button.danger", { type: "button", onclick: end }, "Stop");
  const element = h(
    "form.card.playlist",
    { "aria-label": "Playlist", hidden: true, onsubmit: start },
    h(".row.spread", h("h3", "Playlist"), state),
    body,
    elsewhere,
    problem,
    h(".row.verdict", apply, discard, stop),
    advice,
  );
  // `{programme, keep, from}`, where `from` is the text of what ran when the draft began.
  let draft = drafts.get(key);
  // What the fields were made from. They write to it.
  let shown = null;
  let rows = [];
  let schedule = null;

  /** What runs, or else what is kept for the service to run. */
  function actual() {
    const { playlist, stored, canKeep } = desk.panel;
    const { screens = [], refreshSeconds = 30, schedule: entries } = playlist ?? stored ?? {};
    const programme = {
      screens: screens.map(({ name, seconds, when }) => ({ name, seconds, when: when ?? null })),
      refreshSeconds,
      schedule: (entries ?? []).map(({ at, days = null, brightness = null, screen = null }) => ({ at, days, brightness, screen })),
    };
    return { programme, keep: canKeep && (inService || Boolean(playlist ? playlist.kept : stored)) };
  }

  const textOf = ({ programme, keep }) => JSON.stringify([programme, keep]);

  function replace(newer) {
    draft = newer;
    drafts.set(key, draft);
    if (!draft) stopped.set(key, null);
    problem.hidden = advice.hidden = true;
    element.querySelectorAll("[aria-invalid]").forEach((field) => field.removeAttribute("aria-invalid"));
    element.querySelectorAll(".issue").forEach((issue) => issue.remove());
    update();
  }

  /** After a field has written to `shown`. With `focus`, a selector, the rows have changed. */
  function edited(focus) {
    const now = textOf(actual());
    replace(textOf(shown) === now ? null : { ...shown, from: draft?.from ?? now });
    if (focus === undefined) return;
    build(shown);
    update();
    if (focus) (element.querySelector(`${focus}:enabled`) ?? picker).focus();
  }

  function add(name) {
    if (!shown) return;
    shown.programme.screens.push({ name, seconds: 15, when: null });
    edited("");
    const { top, bottom } = apply.getBoundingClientRect();
    const action = { label: apply.textContent, run: () => (element.scrollIntoView(), element.requestSubmit()) };
    if (top < 0 || bottom > innerHeight) toast(`Added ${name} to the playlist.`, { action, seconds: 6 });
  }

  function build(given) {
    shown = structuredClone({ programme: given.programme, keep: given.keep });
    const { programme } = shown;
    rows = programme.screens.map(turnRow);
    schedule = scheduleRows(desk, programme.schedule, edited);
    const refresh = h("input", { ...SECONDS, name: "refreshSeconds", value: programme.refreshSeconds });
    refresh.oninput = () => ((programme.refreshSeconds = refresh.valueAsNumber), edited());
    const keep = h("input", { type: "checkbox", checked: shown.keep, disabled: !desk.panel.canKeep });
    keep.oninput = () => ((shown.keep = keep.checked), edited());
    const why = desk.panel.canKeep ? "It goes on after the studio is closed." : "Not with a virtual panel, or screens kept in memory.";
    const empty = h("p.quiet", "A playlist shows screens in turn and keeps their data fresh. One screen is enough.");
    const example = h("p.example.quiet", "“when” tests the time or that screen's data: ", h("code", "7 <= now.hour < 9"), " or ", h("code", "door.state == 'open'"));
    fill(
      body,
      rows.length ? [h("ol.turns", rows.map((row) => row.element)), example] : empty,
      adder,
      rows.length > 0 && [
        schedule.element,
        h(
          ".options",
          h("label.row", "Redraw every", refresh, "seconds"),
          !inService && h("label.keep", keep, h("span", "Keep it running. ", h("span.quiet", why))),
        ),
      ],
    );
  }

  function turnRow(turn, index, turns) {
    const { name } = turn;
    const preview = livePreview(desk, "preview", name);
    const tag = h("span");
    const seconds = h("input", { ...SECONDS, name: `screens.${index}.seconds`, value: turn.seconds, "aria-label": `Seconds for ${name}` });
    seconds.oninput = () => ((turn.seconds = seconds.valueAsNumber), edited());
    const when = h("input.mono", {
      name: `screens.${index}.when`,
      value: turn.when,
      placeholder: "always",
      maxlength: 2000,
      spellcheck: "false",
      autocapitalize: "off",
      autocomplete: "off",
      "aria-label": `Condition: show ${name} when`,
      oninput: () => ((turn.when = when.value.trim() || null), edited()),
    });
    const tool = (picture, label, disabled, change) => {
      const button = iconButton(picture, label, change);
      Object.assign(button, { name: `${picture}.${index}`, disabled }).classList.add("plain");
      return button;
    };
    const move = (by) => () => {
      const to = index + by;
      turns.splice(to, 0, ...turns.splice(index, 1));
      edited(`[name="${to === 0 ? "down" : to === turns.length - 1 || by < 0 ? "up" : "down"}.${to}"]`);
    };
    const remove = () => (turns.splice(index, 1), edited(`[name="close.${Math.min(index, turns.length - 1)}"]`));
    return {
      element: h(
        "li.slot",
        { "data-field": `screens.${index}` },
        preview.element,
        h(".row.name", h("strong", name), tag),
        h("label.row.seconds", "for", seconds, "s"),
        h("label.row.when", "when", when),
        h(".tools", tool("up", `Move ${name} up`, index === 0, move(-1)), tool("down", `Move ${name} down`, index === turns.length - 1, move(1)), tool("close", `Remove ${name} from the playlist`, false, remove)),
      ),
      update() {
        const { playlist, showing } = desk.panel;
        const saved = desk.state.screens.find((screen) => screen.name === name);
        const running = playlist?.screens.find((each) => each.name === name && (each.when ?? null) === turn.when);
        const shows = running && showing === "playlist" && playlist.current === name;
        preview.update(saved?.writes);
        if (!saved) refill(tag, h("span.tag.bad", "Deleted"));
        else if (running?.skipped) refill(tag, h(running.skipped === "when" ? "span.quiet" : "span.problem", SKIPPED[running.skipped]));
        else refill(tag, shows && h("span.tag.good", "Showing"));
      },
    };
  }

  async function start(event) {
    event.preventDefault();
    const sent = textOf(shown);
    const started = await desk.press(apply, "start", { panel, ...shown }, refuse);
    if (!started) return;
    const hadFocus = document.activeElement === apply;
    if (textOf(shown) === sent) replace(null);
    // Not on Stop, where a second press would land.
    if (hadFocus) state.focus({ preventScroll: true });
    if (started.notice) fill(advice, h("span", markdown(started.notice))).hidden = false;
  }

  function refuse(error) {
    replace(draft);
    const placed = issuesOf(error).map(({ path, message }) => {
      const row = element.querySelector(`[data-field="${CSS.escape(path.slice(0, 2).join("."))}"]`);
      const field = element.elements[path.join(".")] ?? (message.startsWith("when") && element.elements[`${path.join(".")}.when`]);
      row?.append(h("p.issue.problem", { role: "alert" }, sentence(`${message.replace(/^when: /, "")} ${error.issues ? "" : (error.hint ?? "")}`)));
      if (field) Object.assign(field, { ariaInvalid: "true" }).focus();
      return row;
    });
    if (placed.every(Boolean)) return;
    const takeOver = h("button", { type: "button" }, "Stop that one and start this");
    takeOver.onclick = async () => (await desk.press(takeOver, "stop", { panel })) && element.requestSubmit();
    const owned = error.reason === "panel_busy" && desk.panel.playlist;
    fill(problem, h("span", explain(error)), owned && takeOver).hidden = false;
  }

  /** What ran stays here as a draft, to start again. */
  async function end() {
    const before = draft ?? actual();
    if (!(await desk.press(stop, "stop", { panel }))) return;
    if (!desk.panel.playlist) replace({ ...before, from: textOf(actual()) });
    stopped.set(key, draft);
    apply.focus();
  }

  function update() {
    const { showing, playlist, stored } = desk.panel;
    // Until the panel has been asked, an empty playlist here would be untrue.
    if (!showing) return;
    if (!(shown || playlist || stored)) draft ??= stopped.get(key);
    const now = actual();
    if (draft && textOf(draft) === textOf(now)) replace(null);
    if (!shown || textOf(draft ?? now) !== textOf(shown)) build(draft ?? now);
    const names = desk.state.screens.map(({ name }) => name);
    element.hidden = !names.length && !rows.length && !playlist;
    [...rows, schedule].forEach((part) => part.update());
    if (names.join("/") !== picker.dataset.names) {
      const picked = picker.value;
      fill(picker, names.map((name) => h("option", { value: name, selected: name === picked }, name))).dataset.names = names.join("/");
    }
    adder.hidden = !names.length;
    refill(
      state,
      draft && playlist && h("span.tag.warn", "Changes not applied"),
      h(playlist ? "span.lamp.good" : "span.lamp", !playlist ? "Not running" : playlist.kept ? "Running, and kept" : "Running"),
    );
    refill(apply, playlist ? "Apply changes" : "Start the playlist");
    apply.hidden = !rows.length || Boolean(playlist && !draft);
    discard.hidden = !(draft && (playlist || stored));
    stop.hidden = !(playlist || stored);
    apply.parentElement.hidden = apply.hidden && stop.hidden;
    elsewhere.hidden = !(draft && playlist) || draft.from === textOf(now);
    refill(elsewhere, "The playlist was changed elsewhere meanwhile. Applying yours replaces that.");
  }

  return { element, update, add };
}
