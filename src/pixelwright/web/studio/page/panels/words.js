// How the Panels page says things.

import { h, toast } from "../shell/dom.js";

const CHANNELS = { faces: "clock face", cloud: "cloud gallery", visualizer: "visualizer", custom: "custom channel" };
// Advice that is meant for a caller of the tools.
const FOR_CALLERS = /pixoo_\w+|call again|the call|saveAs/i;

export function duration(seconds) {
  for (const [unit, length] of [["days", 86400], ["h", 3600], ["min", 60]]) {
    if (seconds >= 2 * length) return `${Math.floor(seconds / length)} ${unit}`;
  }
  return `${Math.max(0, Math.round(seconds))} s`;
}

/** A server's sentence, with what it has in backticks as code. */
export function sentence(text) {
  return text.split(/(?<!\\)`([^`]+)`/).map((part, index) => (index % 2 ? h("code", part) : part));
}

/** As `sentence`, for one that has users' text escaped as Markdown. */
export function markdown(text) {
  return sentence(text).map((part) => (typeof part === "string" ? part.replace(/\\([\\`*_[\]<>|~&])/g, "$1") : part));
}

/** A failed call's remedy, if a person can act on it. */
export function remedy(error) {
  return error.hint && !FOR_CALLERS.test(error.hint) ? error.hint : "";
}

export function explain(error) {
  return sentence(`${error.message} ${remedy(error)}`.trim());
}

export function report(error) {
  toast(explain(error), { tone: "bad" });
}

/** The fields that a failed call names, as `{path: ["screens", "0"], message}`. */
export function issuesOf(error) {
  if (error.issues) return error.issues.map(({ path, message }) => ({ path: path ? path.split(".") : [], message }));
  const [, field, message] = error.message.match(/^([\w.-]+)(?:, line \d+| \(`[^`]*`\))?: (.*)/s) ?? [];
  return [field ? { path: field.split("."), message } : { path: [], message: error.message }];
}

export function panelTitle({ name }) {
  return name === "default" ? "Your panel" : name;
}

/** What a panel shows and why, and what to write over its LEDs if they are `unlit` here. */
export function showing(panel, desk) {
  const { deviceState: state, playlist, notifications: [notification] = [] } = panel;
  if (!panel.showing) return { what: "Looking", why: "Asking the panel what it shows." };
  if (!state) return { tone: "warn", what: "Not answering", why: "It may be taking a long animation. If this lasts, check its power and network, or restart it." };
  if (!state.reachable) {
    return { tone: "bad", what: "Not reachable", why: `Nothing answers at ${panel.address}. Check that the panel is on, and on this network.`, unlit: "No answer" };
  }
  if (state.screenOn === false) {
    const scheduled = panel.scheduled?.screenOn === false;
    return { what: "Screen off", why: scheduled ? `By the schedule, since ${panel.scheduled.since.slice(11, 16)}.` : "It was switched off.", unlit: "Off" };
  }
  if (panel.showing === "notification" && notification) {
    const until = notification.endsAt ? `for ${duration(-desk.since(notification.endsAt))} more` : "until it is dismissed";
    return { tone: "good", what: notification.summary, why: `A message, showing ${until}.` };
  }
  if (panel.showing === "playlist" && playlist?.current) {
    const turn = playlist.screens.find(({ name, skipped }) => name === playlist.current && !skipped);
    const reason = playlist.screens.length > 1 ? "Its turn in the playlist" : "The playlist's only screen";
    return { tone: "good", what: playlist.current, why: `${reason}${turn?.when ? ", and its condition holds" : ""}.` };
  }
  if (panel.showing === "own") {
    const own = panel.kind === "wled" ? "effects" : (CHANNELS[state.channel] ?? "picture");
    const why = !playlist ? "Show a screen or start a playlist to take it over." : playlist.current ? "The playlist is about to take it." : "Every screen of the playlist is skipped.";
    return { tone: "good", what: `Its own ${own}`, why, unlit: `The panel draws its ${own} by itself, out of this page's sight.` };
  }
  if (panel.showing !== "push") return { tone: "warn", what: "A leftover picture", why: `The ${panel.showing} that sent it has ended.` };
  const then = playlist ? "The playlist resumes after one turn." : "It stays as it is until something replaces it.";
  return { tone: "good", what: "A single picture", why: `Sent ${duration(desk.since(panel.pushedAt))} ago. ${then}` };
}
