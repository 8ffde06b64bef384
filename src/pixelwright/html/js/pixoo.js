// The `pixoo` global. It lays out and paints as scene/text and scene/elements/icon.py do.

function whole(value, most, name) {
  if (Number.isInteger(value) && value >= 1 && value <= most) return value;
  throw new RangeError(
    `${name} should be a whole number from 1 to ${most}, not ${inWords(value)}.`,
  );
}

function resolve(anchor, extent, room, [name, near, far]) {
  if (Number.isFinite(anchor)) return anchor;
  if (anchor === near) return 0;
  if (anchor === "center") return Math.floor((room - extent) / 2);
  if (anchor === far) return room - extent;
  throw new TypeError(
    `${name} should be a number, ${near}, center or ${far}, not ${inWords(anchor)}.`,
  );
}

const place = (x, y, w, h) => ({
  x: resolve(x ?? 0, w, panel.width, ["x", "left", "right"]),
  y: resolve(y ?? 0, h, panel.height, ["y", "top", "bottom"]),
  w,
  h,
});

function keepingState(ctx, paint) {
  if (typeof ctx?.fillRect !== "function") {
    throw new TypeError("The first argument should be a 2D context, such as pixoo.context().");
  }
  ctx.save();
  paint();
  ctx.restore();
}

const [DROPPED, LINE_BREAK] = [new RegExp(panel.dropped, "gu"), new RegExp(panel.lineBreak)];

function splitLines(text) {
  if (typeof text !== "string" && typeof text !== "number") {
    throw new TypeError(`The text should be a string or a number, not ${inWords(text)}.`);
  }
  const characters = [...String(text).replace(DROPPED, "").normalize("NFC")];
  if (characters.length > panel.longestText) {
    throw new RangeError(`The text is over ${panel.longestText} characters.`);
  }
  const lines = characters
    .map((c) => panel.respellings[c] ?? c)
    .join("")
    .split(LINE_BREAK);
  if (lines.length > 1 && !lines.at(-1)) lines.pop();
  return lines.map((line) => [...line]);
}

// A line's size, and each of its rows as runs of ink, before scaling.
function setLine(glyphs, { height, gap }) {
  const top = Math.min(0, ...glyphs.map((glyph) => glyph.top));
  const bottom = Math.max(height, ...glyphs.map((glyph) => glyph.top + glyph.rows.length));
  const rows = Array.from({ length: bottom - top }, () => []);
  let left = 0;
  for (const glyph of glyphs) {
    glyph.rows.forEach((runs, y) => {
      for (const [x, length] of runs) rows[glyph.top - top + y].push([left + x, length]);
    });
    left += glyph.width + gap;
  }
  return { width: Math.max(0, left - gap), rows, rtl: glyphs.rtl };
}

// `grow` widens every run on all sides, which makes an outline.
function fillRuns(ctx, rows, left, top, scale, styleOfRow, grow = 0) {
  for (let y = 0; y < rows.length * scale; y++) {
    ctx.fillStyle = styleOfRow(y, rows.length * scale);
    for (const [x, length] of rows[Math.floor(y / scale)]) {
      ctx.fillRect(
        left + x * scale - grow,
        top + y - grow,
        length * scale + 2 * grow,
        1 + 2 * grow,
      );
    }
  }
}

function drawText(ctx, text, x, y, options) {
  const { font: fontName = "standard", color, palette, scale = 1, shadow, outline } = options ?? {};
  const font = named(panel.fonts, fontName, "font");
  const ink = parseInk(color, palette);
  whole(scale, 8, "scale");
  const characters = splitLines(text);
  const lines = glyphsOf(characters, fontName).map((glyphs) => setLine(glyphs, font));
  const pitch = (line) => line.rows.length * scale + panel.lineGap;
  const width = Math.max(...lines.map((line) => line.width)) * scale;
  const box = place(
    x,
    y,
    width,
    lines.reduce((sum, line) => sum + pitch(line), -panel.lineGap),
  );
  if (Number.isFinite(y) && y > 0) {
    box.y -= Math.min(accentHeight(characters[0], fontName) * scale, Math.floor(y));
  }
  const rtl = typeof x !== "string" && lines.find((line) => line.width)?.rtl;
  const shareOfSpare = x === "center" ? 0.5 : x === "right" || rtl ? 1 : 0;
  keepingState(ctx, () => {
    let top = Math.floor(box.y);
    for (const line of lines) {
      const left = Math.floor(box.x) + Math.floor((width - line.width * scale) * shareOfSpare);
      if (shadow) fillRuns(ctx, line.rows, left + 1, top + 1, scale, () => panel.shadow);
      if (outline) fillRuns(ctx, line.rows, left, top, scale, () => "#000", 1);
      fillRuns(ctx, line.rows, left, top, scale, ink);
      top += pitch(line);
    }
  });
  return box;
}

function drawIcon(ctx, name, x, y, options) {
  const { w = 12, h = 12, color, palette } = options ?? {};
  const ink = parseInk(color, palette);
  const rows = iconRuns(name, whole(w, panel.largestIcon, "w"), whole(h, panel.largestIcon, "h"));
  const box = place(x, y, w, h);
  const [left, top] = [Math.floor(box.x), Math.floor(box.y)];
  // A palette runs from the first to the last row whose ink is on the panel.
  const onPanel = (start, length, room) => start + length > 0 && start < room;
  const shows = (runs, row) =>
    onPanel(top + row, 1, panel.height) && runs.some(([x, n]) => onPanel(left + x, n, panel.width));
  const [first, last] = [rows.findIndex(shows), rows.findLastIndex(shows)];
  keepingState(ctx, () => {
    fillRuns(ctx, rows, left, top, 1, (row) => ink(row - first, last - first + 1));
  });
  return box;
}

// Returns a function that puts the canvas back, should the page have rebuilt its document.
function installPixoo() {
  const { width, height } = panel;
  let ctx = null;
  const attach = () => {
    if (ctx && !ctx.canvas.isConnected) document.documentElement?.append(ctx.canvas);
  };

  function context() {
    if (!ctx) {
      const canvas = document.createElement("canvas");
      Object.assign(canvas, { width, height });
      canvas.style.cssText = `all: initial; position: fixed; left: 0; top: 0; z-index: 2147483647;
        width: ${width}px; height: ${height}px; pointer-events: none;
        image-rendering: pixelated`;
      ctx = canvas.getContext("2d");
    }
    attach();
    return ctx;
  }

  const palettes = Object.assign(Object.create(null), structuredClone(panel.palettes));
  window.pixoo = { size: width, width, height, palettes, context, text: drawText, icon: drawIcon };
  return attach;
}
