// The frame around the sections: navigation, and the state of the connection.
//
// A section is `../NAME/main.js`. Its `mount(root, link)` is called once, when it is first opened,
// and may return `{show(place), hide()}`. The address `#NAME/a/b` has the place `["a", "b"]`.

import { complain, fill, h } from "./dom.js";
import { icon } from "./icons.js";
import { Link } from "./link.js";

const ICONS = { games: "pad", panels: "panel" };
const link = new Link();
const sections = new Map();
const lamp = document.getElementById("link");
const lostBanner = document.getElementById("lost");
let current = null;

link.on("hello", (hello) => {
  const names = hello.sections.map(({ name }) => name).join();
  if (sections.size && names !== [...sections.keys()].join()) return location.reload();
  showLink(true);
  if (sections.size) return;
  for (const { name, title } of hello.sections) {
    const anchor = h("a", { href: `#${name}` }, icon(ICONS[name] ?? "panel"), title);
    const root = h(`.${name}`, { hidden: true });
    document.querySelector("nav").append(anchor);
    document.querySelector("main").append(root);
    sections.set(name, { name, title, anchor, root });
  }
  navigate();
});
link.on("lost", () => showLink(false));
link.on("refused", complain);
addEventListener("hashchange", navigate);
link.open();

function showLink(connected) {
  lamp.className = `lamp ${connected ? "good" : "bad"}`;
  lamp.textContent = connected ? "Connected" : "No server";
  document.body.classList.toggle("offline", !connected);
  lostBanner.hidden = connected;
  fill(
    lostBanner,
    !connected && [
      h("strong", "The studio has lost its server."),
      h("span", "Start it again, and this page carries on by itself. If it prints a new address, open that."),
    ],
  );
}

async function navigate() {
  const [name, ...place] = location.hash.slice(1).split("/").map(decode);
  const section = sections.get(name) ?? sections.values().next().value;
  if (!section) return;
  if (section !== current && current) {
    current.root.hidden = true;
    current.anchor.removeAttribute("aria-current");
    current.view?.then((view) => view?.hide?.());
  }
  current = section;
  section.root.hidden = false;
  section.anchor.setAttribute("aria-current", "page");
  // Coming back to a section returns to where one was in it.
  if (name === section.name) section.anchor.href = location.hash;
  document.title = `${section.title} · Pixelwright studio`;
  section.view ??= import(`../${section.name}/main.js`).then(({ mount }) => mount(section.root, link));
  const view = await section.view;
  if (section === current) view?.show?.(name === section.name ? place : []);
}

function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
