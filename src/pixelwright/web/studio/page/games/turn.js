// Who has the controls, and the buttons that pass them.

import { fill, h } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { pauseKey } from "./keys.js";
import { setText, whenChanged } from "./parts.js";

export function turnBar(game) {
  const words = h(".words", { role: "status" });
  const label = h("span");
  const play = h("button.primary", { onclick: () => (game.isPlaying ? game.pause() : game.ask("play")) }, icon("pad"), label);
  const handBack = h("button", { onclick: () => game.ask("hand_back") }, icon("robot"), "Hand back");
  const element = h(".turn", words, h(".row", handBack, play));
  const say = whenChanged((tone, picture, who, more) => {
    element.className = `turn banner ${tone}`;
    fill(words, icon(picture), h("p", h("strong", who), " ", h("span.quiet", more)));
  });
  game.on("state", (state) => {
    say(...situation(game, state));
    setText(label, game.isPlaying ? "Pause" : game.isInAnotherTab ? "Play in this tab" : "Play from here");
    play.disabled = Boolean(game.ending);
    handBack.hidden = !game.isMine;
    handBack.classList.toggle("urgent", state.agentIsWaiting);
  });
  return element;
}

function situation(game, state) {
  const waiting = state.agentIsWaiting && "The agent is waiting for its turn.";
  if (game.isMine) {
    const next = game.isPlaying ? `${pauseKey(state.reads)} pauses.` : !waiting && "Hand back lets the agent go on from this frame.";
    return ["warn", "pad", "You have the controls.", [next, waiting].filter(Boolean).join(" ")];
  }
  if (game.isInAnotherTab) return ["other", "pad", "Another tab has the controls.", waiting || "This one only shows the game."];
  if (state.personHasControls) return ["other", "pad", "The tab that had the controls has gone.", "They go back to the agent in a moment."];
  if (state.isLive) return ["info", "robot", "The agent has the controls.", state.handedBack ?? "You can take over at any frame."];
  const invitation = state.frames > 1 ? "This is a recording. You can take over at any frame." : "The game is at its first frame.";
  return ["", "pause", "Nobody has the controls.", state.handedBack ?? invitation];
}
