// Brightness, the screen's switch, and a quick message.

import { card, h, toast } from "../shell/dom.js";
import { report } from "./words.js";

// With no `seconds`, it shows for ten, or for as long as it takes to scroll by.
const LENGTHS = [
  ["Briefly", {}],
  ["1 minute", { seconds: 60 }],
  ["10 minutes", { seconds: 600 }],
  ["Until dismissed", { hold: true }],
];

export function controlsCard(desk) {
  const panel = desk.panel.name;
  const level = h("output", { for: "brightness", "aria-live": "off" });
  const slider = h("input.grow", { id: "brightness", type: "range", min: 0, max: 100, oninput: slide, onchange: dim });
  const power = h("button.switch", { role: "switch", onclick: flip }, "Screen");
  // The slider is the person's from when they move it until the panel has its value.
  let sliding = false;
  let sending = false;

  function slide() {
    sliding = true;
    level.value = `${slider.value}%`;
  }

  /** One call at a time, so that a held key does not queue a call for each step. */
  async function dim() {
    if (sending) return;
    sending = true;
    for (let sent; sent !== slider.value; ) {
      sent = slider.value;
      await desk.call("light", { panel, brightness: Number(sent) }).catch(report);
    }
    sending = sliding = false;
    update();
  }

  function flip() {
    desk.press(power, "light", { panel, screen: power.ariaChecked === "true" ? "off" : "on" });
  }

  function update() {
    const { brightness, screenOn } = desk.panel.deviceState ?? {};
    if (screenOn !== undefined || !power.ariaChecked) power.ariaChecked = String(screenOn ?? true);
    if (sliding || brightness === undefined) return;
    slider.value = brightness;
    level.value = `${brightness}%`;
  }

  const light = h(".row.light", h("label", { for: "brightness" }, "Brightness"), slider, level, power);
  return { element: card("Controls", light, messageForm(desk, panel)), update };
}

function messageForm(desk, panel) {
  const text = h("input", { required: true, maxlength: 500, placeholder: "Dinner is ready", autocomplete: "off", enterkeyhint: "send" });
  const icons = Object.entries(desk.setup.icons).map(([label, names]) => h("optgroup", { label }, names.map((name) => h("option", name))));
  const picture = h("select", h("option", { value: "" }, "None"), icons);
  const length = h("select", LENGTHS.map(([label]) => h("option", label)));
  const send = h("button", "Send");

  async function submit(event) {
    event.preventDefault();
    // Whoever sends a message to a dark panel means it to be seen.
    const { screenOn, brightness } = desk.panel.deviceState ?? {};
    const urgent = screenOn === false || brightness === 0;
    const message = { text: text.value, icon: picture.value, urgent, ...LENGTHS[length.selectedIndex][1] };
    const sent = await desk.press(send, "message", { panel, message });
    if (sent && text.value === message.text) text.value = "";
    if (sent?.queued) toast("It shows after the message that is on the panel.");
  }

  return h(
    "form.message",
    { onsubmit: submit },
    h("label.field", "Quick message", text),
    h("label.field", "Icon", picture),
    h("label.field", "Show for", length),
    send,
  );
}
