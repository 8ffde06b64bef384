// The first view: the panels, the chosen one's controls and playlist, and the saved screens.

import { h } from "../shell/dom.js";
import { controlsCard } from "./controls.js";
import { playlistCard } from "./playlist.js";
import { screensPart } from "./screens.js";
import { statusCard, wall } from "./status.js";

export function homeView(desk) {
  const playlist = desk.panel && playlistCard(desk);
  const screens = screensPart(desk, playlist);
  const top = desk.state.panels.length > 1 ? [wall(desk)] : [];
  const side = desk.panel ? [statusCard(desk), controlsCard(desk)] : [noPanelCard(desk)];
  const rest = [playlist, screens].filter(Boolean);
  const elements = (parts) => parts.map(({ element }) => element);
  return {
    element: h(".home", elements(top), h(".stack.side", elements(side)), h(".stack.rest", elements(rest))),
    update: () => [...top, ...side, ...rest].forEach((part) => part.update?.()),
  };
}

function noPanelCard({ setup: { settingsFile } }) {
  const way = (title, about, setting) =>
    h("li.stack", h("strong", title), h("p.quiet", about), h("pre.command", settingsFile ? setting : `${setting} pixelwright studio`));
  const element = h(
    "section.card.connect",
    { "aria-label": "No panel yet" },
    h("h2", { tabindex: -1 }, "No panel yet"),
    settingsFile
      ? h("p", "Add one of these lines to ", h("code", settingsFile), ", and this page carries on by itself.")
      : h("p", "Start the studio again with your panel's address. Meanwhile you can make and save screens here."),
    h(
      "ul.stack",
      way("A Divoom Pixoo", ["The Divoom app shows its address, and so does ", h("code", "pixelwright panel discover"), "."], "PIXOO_IP=192.168.1.50"),
      way("A WLED matrix", "Give the address of its own web page.", "PIXOO_IP=wled://192.168.1.60"),
      way("No hardware", "An emulated panel works in the same way.", "PIXOO_IP=virtual"),
    ),
  );
  return { element };
}
