// A screen's JSON beside its preview.

import { fill, h, toast } from "../shell/dom.js";
import { blankLeds, drafts, refill, unpack } from "./desk.js";
import { JsonField, lineOf, locate, rangeAt } from "./json.js";
import { viewHeading } from "./starters.js";
import { explain, issuesOf, markdown, remedy, sentence } from "./words.js";

const PAUSE_MS = 250;
// Each kind of screen, and one to begin with.
const KINDS = {
  pixoo_compose_scene: {
    title: "Scene",
    example: `{
  "data": {},
  "background": {"theme": "midnight"},
  "elements": [
    {"type": "text", "text": "{{ now.strftime('%H:%M') }}", "x": "center", "y": "center", "color": "gold", "overflow": "shrink"}
  ]
}`,
  },
  pixoo_display_text: { title: "Text", example: '{\n  "text": "Hello",\n  "theme": "midnight",\n  "effect": "auto"\n}' },
  pixoo_push_image: { title: "Picture", example: '{\n  "source": "picture.png",\n  "fit": "contain"\n}' },
  pixoo_render_html: { title: "Web page", example: '{\n  "html": "<body style=\'background: teal\'>"\n}' },
  pixoo_show_game: { title: "Game", example: '{\n  "script": "game.py",\n  "frames": 120\n}' },
};
const CODE = /"pixoo_(render_html|show_game)"/;

/** Opens the `saved` screen, a copy of a `starter`, or else a new one. */
export function editorView(desk, { saved, starter }) {
  const key = saved ? `screen ${saved}` : `new ${starter ?? ""}`;
  const panel = desk.panel?.name ?? null;
  const leds = blankLeds(desk, "Preview", { halo: true });
  const json = new JsonField({ "aria-label": "The screen's JSON", "aria-describedby": "issues" }, typed);
  const name = h("input", { required: true, maxlength: 60, autocomplete: "off", autocapitalize: "off", oninput: remember });
  const kind = h("select", { oninput: changeKind }, desk.setup.tools.map((tool) => h("option", { value: tool }, KINDS[tool].title)));
  const [issues, notes] = [h("ul.issues", { id: "issues", "aria-live": "polite" }), h("ul.facts.quiet")];
  const [sample, waiting, clash] = [h(".banner.warn"), h(".banner.info"), h(".banner.bad", { role: "alert" })];
  const save = h("button.primary", "Save");
  const revert = h("button", { type: "button", onclick: () => (drafts.set(key, null), save.focus(), load()) }, "Discard");
  const tidy = h("button.plain", { type: "button", onclick: () => rewrite(tidy) }, "Tidy");
  const redraw = h("button.plain", { type: "button", title: "With fresh data (Ctrl+Enter)", onclick: drawAfresh }, "Redraw");
  const unsaved = h("span.tag.warn", { hidden: true }, "Not saved");
  const heading = viewHeading(desk, saved ? `Edit ${saved}` : "New screen");
  heading.append(unsaved);
  const form = h(
    "form.editor",
    { hidden: true, onsubmit: (event) => (event.preventDefault(), store()), onkeydown: shortcut },
    h(".stack.result", h(".backdrop", leds.element), h(".stack.findings", waiting, issues, notes)),
    h(".stack.written", h(".row.fields", h("label.field.grow", "Name", name), h("label.field", "Kind", kind)), sample, json.element),
    h(".stack.foot", clash, h(".row", save, revert, h(".grow"), tidy, redraw)),
  );
  const failure = h("p.banner.bad", { role: "alert", hidden: true });
  // `{name, tool, text, revision}`, as it is stored or as it was offered.
  let original = null;
  // The revision that the text in the field was begun from.
  let revision = null;
  // The addresses that may be fetched without asking: those that the person has had drawn.
  let approved = new Set();
  let timer = 0;
  let drawing = false;
  let due = null;

  const current = () => ({ name: name.value.trim(), tool: kind.value, text: json.text });
  const differs = () => Object.entries(current()).some(([field, value]) => value !== original[field]);
  const addresses = (text) => text.match(/\b(?:https?|mqtts?|webcal):(?:[^"\\]|\\.)*/gi) ?? [];

  async function load() {
    const [tool] = Object.keys(KINDS);
    try {
      if (saved) original = { name: saved, ...(await desk.call("open", { name: saved })) };
      else original = starter ? await desk.call("open_starter", { name: starter }) : { name: "", tool, text: KINDS[tool].example };
    } catch (error) {
      // A draft outlives its screen.
      original = drafts.get(key) && error.reason === "screen_not_found" ? { name: saved, tool, text: "" } : null;
      fill(failure, h("span", explain(error))).hidden = false;
      if (!original) return;
    }
    original.tool ??= tool;
    const opened = drafts.get(key) ?? original;
    if (!desk.setup.tools.includes(opened.tool)) {
      const why = desk.setup.settingsFile ? "runs code, which the service's page does not take. Edit it in `pixelwright studio` on that machine" : "is of a kind that is switched off here";
      fill(failure, h("span", sentence(`This screen ${why}.`))).hidden = false;
      return;
    }
    [name.value, kind.value, json.text, revision] = [opened.name, opened.tool, opened.text, opened.revision ?? null];
    approved = new Set(addresses(original.text));
    form.hidden = false;
    sample.hidden = true;
    remember();
    if (opened === original) draw();
    else drawIfSafe();
  }

  function remember() {
    drafts.set(key, differs() && { ...current(), revision });
    revert.hidden = unsaved.hidden = !differs();
    clash.hidden = true;
    refill(save, saved && current().name !== saved ? "Save as a copy" : "Save");
  }

  function typed() {
    remember();
    clearTimeout(timer);
    timer = setTimeout(drawIfSafe, PAUSE_MS);
  }

  /** Half-typed code is not run, and no secret is sent to a half-typed address. */
  function drawIfSafe() {
    const runs = CODE.test(JSON.stringify(kind.value) + json.text);
    if (!runs && addresses(json.text).every((address) => approved.has(address))) return draw();
    const go = h("button", { type: "button", onclick: drawAfresh }, runs ? "Run and draw" : "Fetch and draw");
    fill(waiting, h("span.grow", runs ? "Its code runs only when you ask." : "A new address is fetched only when you ask."), go).hidden = false;
    fill(issues);
    return fill(notes);
  }

  function drawAfresh() {
    clearTimeout(timer);
    addresses(json.text).forEach((address) => approved.add(address));
    if (waiting.contains(document.activeElement)) save.focus();
    draw(true);
  }

  /** One at a time; the latest that was asked for meanwhile goes next. */
  async function draw(fresh = false) {
    waiting.hidden = true;
    due = { ...current(), panel, fresh: fresh || Boolean(due?.fresh) };
    if (drawing) return;
    drawing = true;
    form.dataset.drawing = "";
    while (due) {
      const asked = due;
      due = null;
      try {
        const drawn = await desk.call("draw", asked);
        showDrawn({ ...drawn, picture: await unpack(drawn.picture) });
      } catch (error) {
        if (asked.text === json.text) showIssues(error);
      }
    }
    delete form.dataset.drawing;
    drawing = false;
  }

  function showDrawn({ picture, summary, notices, starter: from }) {
    leds.show(picture);
    form.classList.remove("failing");
    json.mark([]);
    fill(issues);
    fill(notes, h("li", markdown(summary)), notices.map((notice) => h("li.banner.warn", h("span", sentence(notice)))));
    const about = desk.setup.starters.find((each) => each.name === from)?.about;
    const real = h("button", { type: "button", onclick: () => rewrite(real, from, about) }, "Use real sources");
    fill(sample, h("span.grow", h("strong", "This is sample data. "), about && sentence(about)), real).hidden = !from;
  }

  function showIssues(error) {
    const { text } = json;
    const found = (error.line ? [{ path: [], message: error.message }] : issuesOf(error)).map((issue) => ({
      ...issue,
      range: error.line ? rangeAt(text, error.line, error.column) : issue.path.length > 0 && locate(text, issue.path),
    }));
    json.mark(found.map(({ range }) => range).filter(Boolean));
    form.classList.add("failing");
    fill(notes);
    const rows = found.map(({ path, message, range }) => {
      const place = range && h("button.plain", { type: "button", onclick: () => json.select(range) }, `Line ${lineOf(text, range[0])}`);
      return h("li.banner.bad", place, h("span.grow", path.length > 0 && [h("code", path.join(".")), ": "], sentence(message)));
    });
    fill(issues, rows, remedy(error) ? h("li.quiet", sentence(remedy(error))) : null);
  }

  /** Have the server lay the text out, with the real sources of a starter if one is named. */
  async function rewrite(button, from = null, advice = "") {
    const { tool, text } = current();
    const tidied = await desk.press(button, "tidy", { tool, text, starter: from }, showIssues);
    if (!tidied || text !== json.text) return;
    json.retype(tidied);
    if (from) fill(sample, h("span", sentence(advice)));
  }

  function changeKind() {
    if (Object.values(KINDS).some(({ example }) => example === json.text)) json.text = KINDS[kind.value].example;
    typed();
  }

  async function store(replaces = current().name === saved ? revision : null) {
    const sent = current();
    const stored = await desk.press(save, "save", { ...sent, panel, replaces }, refuse);
    if (!stored) return;
    toast(`Saved ${stored.name}.`);
    if (stored.name === saved) {
      [original, revision, name.value] = [{ ...sent, name: saved }, stored.revision, saved];
      failure.hidden = true;
      remember();
      if (sent.text === json.text) drawAfresh();
    } else {
      drafts.set(key, null);
      if (sent.text !== json.text) drafts.set(`screen ${stored.name}`, { ...current(), ...stored });
      if (form.isConnected) location.replace(desk.href("edit", stored.name));
    }
  }

  function refuse(error) {
    const replace = h("button", { type: "button", onclick: () => store(error.revision) }, "Replace it");
    if (error.reason === "screen_changed") fill(clash, h("span.grow", explain(error)), replace).hidden = false;
    else if (error.reason === "lost" || error.field === "name") fill(clash, h("span", explain(error))).hidden = false;
    else showIssues(error);
    if (error.field === "name") name.focus();
  }

  function shortcut(event) {
    if (!(event.ctrlKey || event.metaKey) || !["s", "Enter"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "s") form.requestSubmit();
    else drawAfresh();
  }

  const stopListening = desk.link.whenConnected(() => {
    failure.hidden = true;
    if (original && !form.hidden) drawIfSafe();
    else load();
  });
  return {
    element: h(".stack", heading, failure, form),
    update() {},
    close: () => (clearTimeout(timer), stopListening()),
  };
}
