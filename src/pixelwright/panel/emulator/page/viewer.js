// Asks the emulator what it shows, and draws that with the studio's LED view.

import { Leds, bytesOf } from "./panels/leds.js";
import { fill, h } from "./shell/dom.js";

const POLL_MS = 100;
const RETRY_MS = 1000;
const PATIENCE_MS = 3000;
// Faults with which the panel answers no command, though this page is still served.
const SILENCING = ["hang", "offline"];

const element = (id) => document.getElementById(id);
const leds = new Leds("The panel's LEDs", { halo: true });
let checksum = "";
let picture = null;
let listed = "";

function age(seconds) {
  if (seconds < 1) return "now";
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

function write(target, text) {
  if (target.textContent !== String(text)) target.textContent = text;
}

function commandRow({ command, fields, note }) {
  const values = Object.entries(fields).map(([key, value]) => `${key}=${value}`).join(" ");
  return h("li", h("span.age"), h("p", command), values ? h("p.fields", values) : null, note ? h("p.note", note) : null);
}

/** Rows stay as they are while any is selected, so that they can be copied. */
function list(commands) {
  const rows = element("commands");
  const selection = getSelection();
  const held = !selection.isCollapsed && selection.containsNode(rows, true);
  element("held").hidden = !held;
  element("log").hidden = !commands.length && !held;
  if (held) return;
  const latest = JSON.stringify(commands.map(({ secondsAgo, ...rest }) => rest));
  if (latest !== listed) fill(rows, commands.map(commandRow));
  listed = latest;
  commands.forEach(({ secondsAgo }, index) => (rows.children[index].firstChild.dataset.age = age(secondsAgo)));
}

function describe(state) {
  const facts = {
    ...state,
    model: `${state.width}×${state.height} ${state.model}`,
    screen: state.screenOn ? "on" : "off",
    faults: state.faults.join(", "),
  };
  for (const fact of document.querySelectorAll("dl [id]")) {
    write(fact, facts[fact.id] ?? "");
    fact.closest("dl > div").hidden = !fact.textContent;
  }
  write(element("try"), `${state.setting} pixelwright panel text "Hello"`);
  element("hint").hidden = state.pictures > 0;
  list(state.commands);
}

/** With a `problem` it is also told across the page. */
function showLamp(words, problem, advice = "") {
  write(element("lamp"), words);
  element("lamp").className = `lamp ${problem ? "bad" : "good"}`;
  element("lost").hidden = !problem;
  write(element("lost").firstChild, problem ?? "");
  write(element("lost").lastChild, advice);
  document.title = `${problem ? `${words} · ` : ""}Emulated panel · Pixelwright`;
}

function showAnswer(state) {
  if (state.pixels) picture = { width: state.width, height: state.height, rgb: bytesOf(state.pixels) };
  checksum = state.checksum;
  leds.show(picture, state.brightness);
  describe(state);
  const fault = state.faults.find((each) => SILENCING.includes(each));
  if (fault) showLamp("Not answering", "The panel answers no command.", `It is acting out the fault “${fault}”.`);
  else if (state.showing === "restarting") showLamp("Restarting", "The panel is restarting.", "It answers no command until it is back.");
  else showLamp("Live");
}

function showSilence(error) {
  // Its successor may have another shape.
  checksum = "";
  if (error.name === "TimeoutError") showLamp("Not answering", "The emulator does not answer.", "This is its last picture. Is its process suspended?");
  else showLamp("Stopped", "The emulator has stopped.", "This is its last picture. Start it again, and the page carries on.");
}

async function watch() {
  const state = await fetch(`state.json?have=${checksum}`, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(showSilence);
  setTimeout(watch, state ? Math.min(state.changesInMs ?? POLL_MS, POLL_MS) : RETRY_MS);
  document.body.classList.toggle("offline", !state);
  if (state) showAnswer(state);
}

element("wall").append(leds.element);
watch();
