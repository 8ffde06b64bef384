// The list of games, and the way to open another.

import { card, complain, fill, h, iconButton } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { counted, fileName, withCode } from "./parts.js";

export class Chooser {
  #link;
  #missing = h(".banner.warn", { role: "status", hidden: true }, "That game is no longer here. Ask your agent to show it again, or open it below.");
  #games = h("div");
  #examples = h(".stack");
  #problem = h("p.problem", { id: "path-problem", role: "alert", hidden: true });
  #path = h("input.grow.mono", {
    "aria-label": "The game's file",
    "aria-describedby": "path-problem",
    placeholder: "~/games/main.py",
    required: true,
    autocapitalize: "off",
    spellcheck: "false",
  });

  constructor(link) {
    this.#link = link;
    const onsubmit = (event) => (event.preventDefault(), this.#open(this.#path.value));
    this.element = h(
      ".chooser.stack",
      { hidden: true },
      this.#missing,
      this.#games,
      card(
        "Open a game",
        h("form.row", { onsubmit }, this.#path, h("button.primary", "Open")),
        this.#problem,
        h("p.quiet", "The path of a .py file, a .pyxapp, a package's folder or a playtest. Your save files are never changed."),
        this.#examples,
      ),
    );
  }

  show(games, examples, { missing }) {
    this.#missing.hidden = !missing;
    this.list(games);
    const button = (path) => h("button", { onclick: () => this.#open(path) }, icon("play"), titleOf(path));
    this.#examples.hidden = !examples.length;
    fill(this.#examples, h("h3", "Or one of Pyxel's own"), h(".row", examples.map(button)));
  }

  list(games) {
    fill(this.#games, games.length ? card("Games", h("ul.shelf", games.map((each) => this.#entry(each)))) : welcome());
  }

  #entry({ handle, name, folder, about, earlier, played, notes }) {
    const forget = () => this.#link.call("games.forget", { handle }).catch(complain);
    const loses = played || notes;
    return h(
      "li",
      h(
        "a",
        { href: `#games/${handle}` },
        h("strong.mono", name),
        h(
          "span.row",
          h("span", about),
          played && h("span.tag.warn", "you played"),
          notes > 0 && h("span.tag.note", counted(notes, "note")),
          earlier && h("span.tag", "from last time"),
        ),
        h("span.quiet.folder", folder),
      ),
      iconButton("trash", `Remove ${name} from this list`, () => {
        if (!loses || confirm(`Remove ${name} from this list, with your takes and notes?`)) forget();
      }),
    );
  }

  async #open(script) {
    let problem = null;
    try {
      location.hash = `games/${await this.#link.call("games.open", { script })}`;
    } catch (error) {
      problem = [error.message, error.hint].filter(Boolean).join(" ");
    }
    fill(this.#problem, withCode(problem ?? "")).hidden = !problem;
    this.#path.setAttribute("aria-invalid", Boolean(problem));
  }
}

function welcome() {
  return h(
    ".empty",
    icon("pad"),
    h("h2", "No game here yet"),
    h("p.quiet", "Play a Pyxel game, rewind it, and pin notes for your agent. Open one below, or ask your agent to show you its play: it adds ", h("code", "watch: true"), " to a call."),
  );
}

function titleOf(path) {
  const words = fileName(path).replace(/^\d+_|\.py$/g, "").replaceAll("_", " ");
  return words[0].toUpperCase() + words.slice(1);
}
