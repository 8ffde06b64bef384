// The buttons that move along the timeline, with the frame's number, the speed and the sound.

import { fill, h, iconButton } from "../shell/dom.js";
import { icon } from "../shell/icons.js";
import { setText, whenChanged } from "./parts.js";

const SPEEDS = [0.25, 0.5, 1, 2, 4];

/** `player` is what fills the display in full screen. */
export function transportBar(game, speaker, player) {
  const run = iconButton("play", "Watch", () => (game.isMoving ? game.pause() : game.watch()));
  const moves = [
    iconButton("first", "First frame", () => game.seek(0)),
    iconButton("back", "One frame back", () => game.step(-1)),
    run,
    iconButton("forward", "One frame on", () => game.step(1)),
    iconButton("last", "Last frame", () => game.seek(game.frames - 1)),
  ];
  const goTo = () => frame.value && game.seek(Math.round(frame.valueAsNumber));
  const frame = h("input.mono", { type: "number", min: 0, "aria-label": "Frame", onchange: goTo, onfocus: () => game.pause() });
  const [last, time] = [h("span.quiet.mono"), h("span.quiet.mono.clock")];
  const speed = h(
    "select",
    { "aria-label": "Speed", onchange: () => game.ask("options", { speed: Number(speed.value) }) },
    SPEEDS.map((each) => h("option", { value: each }, `${each}×`)),
  );
  const sound = iconButton("muted", "Turn the sound on", () => speaker.toggle());
  speaker.onchange = () => relabel(sound, speaker.isOn ? "sound" : "muted", `Turn the sound ${speaker.isOn ? "off" : "on"}`);
  const expand = document.fullscreenEnabled && iconButton("expand", "Full screen", () => player.requestFullscreen());

  const showMotion = whenChanged((moving) => relabel(run, moving ? "pause" : "play", moving ? "Stop here" : "Watch"));
  const showSpeed = whenChanged((now) => (speed.value = now));
  const showFrame = whenChanged((now) => (frame.value = now));
  game.on("state", (state) => {
    showMotion(game.isMoving);
    showSpeed(state.speed);
    showFrame(game.frame);
    setText(last, `of ${game.frames - 1}`);
    setText(time, `· ${clock(game.frame / state.fps)}`);
    for (const control of [...moves, frame, speed]) control.disabled = game.isInAnotherTab;
  });
  return h(".transport", h(".moves", moves), h(".counter", frame, last, time), h(".extras", speed, sound, expand));
}

function relabel(button, picture, label) {
  button.title = button.ariaLabel = label;
  fill(button, icon(picture));
}

function clock(seconds) {
  const tenths = Math.floor(seconds * 10);
  return `${Math.floor(tenths / 600)}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}
