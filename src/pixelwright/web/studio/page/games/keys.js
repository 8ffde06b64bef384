// Pyxel's names for the browser's keys and buttons, and short labels for them.

const words = (text) => text.split(" ");
const pairs = (text) => words(text).map((pair) => pair.split("="));

const BY_CODE = new Map([
  ...words("Space Tab Backspace Escape Delete Insert Home End PageUp PageDown CapsLock Pause").map((code) => [code, code.toUpperCase()]),
  ...pairs("Enter=RETURN ArrowLeft=LEFT ArrowRight=RIGHT ArrowUp=UP ArrowDown=DOWN"),
  ...pairs("ShiftLeft=LSHIFT ShiftRight=RSHIFT ControlLeft=LCTRL ControlRight=RCTRL AltLeft=LALT AltRight=RALT"),
  ...pairs("Minus=MINUS Equal=EQUALS BracketLeft=LEFTBRACKET BracketRight=RIGHTBRACKET Backslash=BACKSLASH"),
  ...pairs("Semicolon=SEMICOLON Quote=QUOTE Backquote=BACKQUOTE Comma=COMMA Period=PERIOD Slash=SLASH"),
  ...pairs("NumpadEnter=KP_ENTER NumpadAdd=KP_PLUS NumpadSubtract=KP_MINUS NumpadMultiply=KP_MULTIPLY"),
  ...pairs("NumpadDivide=KP_DIVIDE NumpadDecimal=KP_PERIOD"),
]);

/** By a pointer event's `buttons`, lowest bit first. */
export const MOUSE_BUTTONS = words("LEFT RIGHT MIDDLE X1 X2").map((name) => `MOUSE_BUTTON_${name}`);
/** In the order of the standard gamepad. Pyxel has the two triggers as axes. */
export const PAD_BUTTONS = words("A B X Y LEFTSHOULDER RIGHTSHOULDER - - BACK START LEFTSTICK RIGHTSTICK DPAD_UP DPAD_DOWN DPAD_LEFT DPAD_RIGHT GUIDE");
export const PAD_AXES = words("LEFTX LEFTY RIGHTX RIGHTY TRIGGERLEFT TRIGGERRIGHT");

/** Undefined for a key that Pyxel lacks. A letter follows the keyboard's layout, as in Pyxel. */
export function keyName({ key, code }) {
  const name =
    key.match(/^[a-z]$/i)?.[0].toUpperCase() ??
    BY_CODE.get(code) ??
    code.match(/^(?:Key|Digit|(?=F\d))(\w+)$/)?.[1] ??
    code.match(/^Numpad\d$/)?.[0].replace("Numpad", "KP_");
  return name && `KEY_${name}`;
}

/** A game that asks about Escape gets it. */
export function pauseKey(reads) {
  return reads.includes("KEY_ESCAPE") ? "Shift+Esc" : "Esc";
}

/** "left", "right", "up" or "down" for an arrow key or the direction pad. */
export function directionOf(name) {
  return name.match(/^(?:KEY|GAMEPAD1_BUTTON_DPAD)_(LEFT|RIGHT|UP|DOWN)$/)?.[1].toLowerCase();
}

/** Such as "Space", "Mouse left" and "Pad A". */
export function labelOf(name) {
  const label = name
    .replace(/^KEY_RETURN$/, "ENTER")
    .replace(/^KEY_|BUTTON_|DPAD_/g, "")
    .replace(/^GAMEPAD1?/, "PAD")
    .replaceAll("_", " ")
    .toLowerCase();
  return label.replace(/^.|\b.$/g, (letter) => letter.toUpperCase());
}
