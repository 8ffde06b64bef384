// The cards beside the game: takes, notes, saving, and what the game printed.

import { card, fill, h, iconButton } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { searchMap } from "./map.js";
import { counted, setText, whenChanged, withCode } from "./parts.js";

const MOST_NOTE_CHARACTERS = 2000;
const PICTURES = { agent: "robot", route: "flag", finding: "warning", person: "pad" };

export function takesCard(game) {
  const summary = h("p.quiet.summary");
  const list = h("ul.takes");
  const element = card("Takes", list, summary, searchMap(game));
  let lengths = [];

  // A finding and one's own play open where they end. The rest are watched from their start.
  function open(id) {
    const { kind, frames } = game.state.takes.find((take) => take.id === id);
    const atEnd = kind === "finding" || kind === "person";
    game.seek(atEnd ? frames - 1 : 0, { take: id, watch: !atEnd });
  }

  const tell = whenChanged((text) => fill(summary, withCode(text)));
  const draw = whenChanged((takes, current) => {
    const focused = list.contains(document.activeElement);
    lengths = takes.map(() => h("span.quiet.mono"));
    const entry = ([id, title, kind], n) =>
      h("li", h(`button.${kind}`, { "aria-current": id === current && "true", onclick: () => open(id) }, icon(PICTURES[kind]), h("span.grow", title), lengths[n]));
    fill(list, takes.map(entry));
    if (focused) list.querySelector("[aria-current]")?.focus();
  });
  game.on("state", (state) => {
    const takes = state.takes.filter((take) => take.kind !== "start");
    element.hidden = !takes.length;
    tell(state.takes.find(({ id }) => id === state.take).kind === "person" ? "" : state.summary);
    draw(takes.map(({ id, title, kind }) => [id, title, kind]), state.take);
    takes.forEach((take, n) => setText(lengths[n], counted(take.frames, "frame")));
  });
  return element;
}

export function notesCard(game) {
  const field = h("input.grow", {
    "aria-label": "A note on this frame",
    placeholder: "What do you see on this frame?",
    required: true,
    maxlength: MOST_NOTE_CHARACTERS,
    autocomplete: "off",
    onfocus: () => game.pause(),
  });
  const list = h("ul.notes");

  async function onsubmit(event) {
    event.preventDefault();
    if ((await game.ask("pin", { text: field.value })) !== undefined) field.value = "";
  }

  const entry = ({ frame, text }, number) =>
    h(
      "li",
      h("button", { "aria-label": `Go to frame ${frame}: ${text}`, onclick: () => game.ask("open_note", { number }) }, h("span.tag.note", `${frame}`), h("span.grow", text)),
      iconButton("close", `Remove the note on frame ${frame}`, () => game.ask("unpin", { number })),
    );
  const draw = whenChanged((notes) => fill(list, notes.map(entry)));
  game.on("state", (state) => draw(state.notes));
  return card(
    "Notes for the agent",
    list,
    h("form.row", { onsubmit }, field, h("button", icon("pin"), "Pin")),
    h("p.quiet", "It gets them when it next plays this game."),
  );
}

export function keepCard(game) {
  const saved = h(".stack", { role: "status" });

  function button(kind, label) {
    const element = h("button", { onclick: save }, icon("save"), label);
    async function save() {
      game.pause();
      element.disabled = true;
      fill(saved, h("p.quiet", "Saving…"));
      const kept = await game.ask("keep", { kind });
      element.disabled = false;
      fill(saved, kept && h("div", h("p", withCode(kept.text)), h("code.quiet", kept.path)));
    }
    return element;
  }

  game.on("left", () => fill(saved));
  return card("Keep this take", h(".row", button("playtest", "Save as playtest"), button("gif", "Save as GIF")), saved);
}

export function printsCard(game) {
  const log = h("dl.prints.mono", { tabindex: 0, role: "log", "aria-live": "off", "aria-label": "What the game printed" });
  const element = card("Prints", log);
  const draw = whenChanged((prints) => {
    element.hidden = !prints.length;
    fill(log, prints.map(([frame, text]) => [h("dt", `${frame}`), h("dd", text.trimEnd())]));
    log.scrollTop = log.scrollHeight;
  });
  game.on("state", (state) => draw(state.prints));
  return element;
}
