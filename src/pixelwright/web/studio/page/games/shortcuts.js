// The keys that work the studio. While a person plays, the game has them instead.

import { h } from "../shell/dom.js";
import { isTyping } from "./input.js";

const HELP = [
  [["Enter"], "Play from here"],
  [["Esc"], "Pause"],
  [["Space"], "Watch, or stop"],
  [["←", "→"], "One frame; with Shift, one second"],
  [["Home", "End"], "First and last frame"],
  [["N"], "Write a note"],
];

export function listenForShortcuts(game, writeNote) {
  const stride = (event) => (event.shiftKey ? game.state.fps : 1);
  const actions = {
    Enter: () => game.ask("play"),
    Escape: () => game.pause(),
    // Not from the end, or a player who is still jumping would be swept away from a crash.
    " ": () => (game.isMoving ? game.pause() : game.ending || game.watch()),
    ArrowLeft: (event) => game.step(-stride(event)),
    ArrowRight: (event) => game.step(stride(event)),
    Home: () => game.seek(0),
    End: () => game.seek(game.frames - 1),
    n: writeNote,
  };
  // A key that is still down from play repeats, and must not move the timeline.
  let repeating = null;
  addEventListener("keydown", (event) => {
    const free = game.state && !game.isPlaying && !isTyping(event) && !event.target.closest?.("dialog");
    if (!event.repeat) repeating = free && event.key.startsWith("Arrow") ? event.key : null;
    if (!free || event.ctrlKey || event.metaKey || event.altKey || !Object.hasOwn(actions, event.key)) return;
    if (["Enter", " "].includes(event.key) && event.target.closest?.("button, a, summary")) return;
    event.preventDefault();
    if (!event.repeat || event.key === repeating) actions[event.key](event);
  });
}

export function shortcutsCard() {
  const rows = HELP.map(([keys, meaning]) => [h("dt", keys.map((key) => h("kbd", key))), h("dd", meaning)]);
  return h("details.card.shortcuts", h("summary", "Keyboard shortcuts"), h("dl", rows));
}
