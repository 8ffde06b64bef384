// One game: its screen and timeline, with the cards beside them.

import { h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { keepCard, notesCard, printsCard, takesCard } from "./cards.js";
import { Input } from "./input.js";
import { Pad } from "./pad.js";
import { setText } from "./parts.js";
import { pixelCard } from "./pixel.js";
import { listenForShortcuts, shortcutsCard } from "./shortcuts.js";
import { Speaker } from "./speaker.js";
import { Stage } from "./stage.js";
import { timeline } from "./timeline.js";
import { transportBar } from "./transport.js";
import { troubles } from "./trouble.js";
import { turnBar } from "./turn.js";

export class Workbench {
  constructor(game) {
    const stage = new Stage(game);
    const input = new Input(game, stage);
    const name = h("h2");
    const notes = notesCard(game);
    const player = h(".player", stage.element, new Pad(game, input).element);
    this.element = h(
      ".workbench",
      { hidden: true },
      h(".heading", h("a.button", { href: "#games" }, icon("back"), "All games"), name),
      turnBar(game),
      h(".deck", player, transportBar(game, new Speaker(game), player), timeline(game)),
      troubles(game),
      h(
        ".cards.stack",
        takesCard(game),
        notes,
        pixelCard(game, stage),
        keepCard(game),
        printsCard(game),
        shortcutsCard(),
      ),
    );
    listenForShortcuts(game, () => notes.querySelector("input").focus());
    game.on("left", () => (this.element.hidden = true));
    game.on("state", (state) => {
      this.element.hidden = false;
      this.element.classList.toggle("playing", game.isPlaying);
      setText(name, state.name);
      const title = `${state.name} · Pixelwright studio`;
      if (document.title !== title) document.title = title;
    });
  }
}
