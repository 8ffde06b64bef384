"use strict";

// Asks the emulator what it shows, and draws that as round LEDs with a glow.

const POLL_MS = 100;
const RETRY_MS = 1000;
const CANVAS_SIDE = 1536;
const UNLIT = "#111216";

const element = (id) => document.getElementById(id);
let checksum = "";
let listed = "";
let holes = null;

/** One cell of the front plate, as a pattern: opaque but for a soft-edged LED. */
function makeHoles(context, pitch) {
  const cell = Object.assign(document.createElement("canvas"), { width: pitch, height: pitch });
  const pen = cell.getContext("2d");
  const middle = pitch / 2;
  const shade = pen.createRadialGradient(middle, middle, 0, middle, middle, middle);
  shade.addColorStop(0.55, "rgb(5 5 6 / 0)");
  shade.addColorStop(0.8, "rgb(5 5 6 / 0.15)");
  shade.addColorStop(0.94, "rgb(5 5 6 / 1)");
  pen.fillStyle = shade;
  pen.fillRect(0, 0, pitch, pitch);
  return { pitch, pattern: context.createPattern(cell, "repeat") };
}

function toImage(state) {
  const rgb = atob(state.pixels);
  const image = new ImageData(state.width, state.height);
  // Brightness scales the light, and a screen's levels are not linear in light.
  const level = (state.brightness / 100) ** (1 / 2.2);
  for (let led = 0; led < state.width * state.height; led++) {
    for (let channel = 0; channel < 3; channel++) {
      image.data[led * 4 + channel] = rgb.charCodeAt(led * 3 + channel) * level;
    }
    image.data[led * 4 + 3] = 255;
  }
  return image;
}

function drawLeds(state) {
  const image = toImage(state);
  for (const id of ["glow", "halo"]) {
    const canvas = Object.assign(element(id), { width: state.width, height: state.height });
    canvas.getContext("2d").putImageData(image, 0, 0);
  }
  document.documentElement.style.setProperty("--leds", state.size);

  const canvas = Object.assign(element("leds"), { width: CANVAS_SIDE, height: CANVAS_SIDE });
  const context = canvas.getContext("2d");
  const pitch = CANVAS_SIDE / state.size;
  if (holes?.pitch !== pitch) holes = makeHoles(context, pitch);
  context.imageSmoothingEnabled = false;
  context.drawImage(element("glow"), 0, 0, CANVAS_SIDE, CANVAS_SIDE);
  for (const [fill, blend] of [[UNLIT, "lighten"], [holes.pattern, "source-over"]]) {
    context.globalCompositeOperation = blend;
    context.fillStyle = fill;
    context.fillRect(0, 0, CANVAS_SIDE, CANVAS_SIDE);
  }
}

function span(className, textContent) {
  return Object.assign(document.createElement("span"), { className, textContent });
}

function age(seconds) {
  if (seconds < 1) return "now";
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

function commandRow({ command, fields, note, secondsAgo }) {
  const row = document.createElement("li");
  const values = Object.entries(fields).map(([key, value]) => `${key}=${value}`).join(" ");
  row.append(span("name", command), span("age", age(secondsAgo)));
  if (values) row.append(Object.assign(span("fields", values), { title: values }));
  if (note) row.append(span("note", note));
  return row;
}

function write(id, text) {
  if (element(id).textContent !== String(text)) element(id).textContent = text;
}

function describe(state) {
  write("model", `${state.width}×${state.height} · ${state.model} · ${location.host}`);
  write("setting", state.setting);
  write("screen", state.screenOn ? "on" : "off");
  write("faults", state.faults.join(", "));
  for (const id of ["showing", "channel", "brightness", "pictures"]) write(id, state[id]);
  element("faults-row").hidden = !state.faults.length;
  element("empty").hidden = state.commands.length > 0;
  const commands = JSON.stringify(state.commands);
  if (commands !== listed) element("commands").replaceChildren(...state.commands.map(commandRow));
  listed = commands;
}

/** Returns how long to wait before asking again. */
async function refresh() {
  const state = await (await fetch(`state.json?have=${checksum}`)).json();
  const dimmed = element("brightness").textContent !== String(state.brightness);
  describe(state);
  if (state.pixels) drawLeds(state);
  checksum = dimmed && !state.pixels ? "" : state.checksum;
  return Math.min(state.changesInMs ?? POLL_MS, POLL_MS);
}

async function watch() {
  let wait = RETRY_MS;
  let live = true;
  try {
    wait = await refresh();
  } catch {
    live = false;
  }
  write("link", live ? "live" : "stopped");
  element("link").className = live ? "live" : "";
  setTimeout(watch, wait);
}

watch();
