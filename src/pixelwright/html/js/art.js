// Colours, glyphs and icons, as glyphs.py supplies them.

const RealRequest = XMLHttpRequest;

// Synchronous, since drawing is. The renderer answers it; nothing goes to the network.
function askFor(path) {
  const request = new RealRequest();
  request.open("GET", panel.artUrl + path, false);
  request.send();
  return JSON.parse(request.responseText);
}

function named(table, name, kind) {
  if (typeof name === "string" && Object.hasOwn(table, name)) return table[name];
  throw new Error(`Unknown ${kind} "${inWords(name)}". Use: ${Object.keys(table).join(", ")}.`);
}

// The red, green and blue of [r, g, b] or of an opaque rgb(…), if it is one.
function channelsOf(color) {
  const listed = /^\s*rgba?\((.*)\)\s*$/i.exec(typeof color === "string" ? color : "")?.[1];
  const parts = Array.isArray(color) ? color : (listed?.trim().split(/\s*[,/]\s*|\s+/) ?? []);
  const levels = parts.map((part, i) => {
    const [, amount, percent] = /^(\d+\.?\d*|\.\d+)(%?)$/.exec(part) ?? [];
    return (amount * 255) / (percent ? 100 : i === 3 ? 1 : 255);
  });
  const opaque = levels.length === 3 || (listed && levels.length === 4 && levels[3] === 255);
  return opaque && levels.every((level) => level <= 255) && levels.slice(0, 3).map(Math.round);
}

function parseColor(color) {
  const channels = channelsOf(color);
  if (channels) return channels;
  const folded = typeof color === "string" ? color.trim().toLowerCase() : "";
  let digits = Object.hasOwn(panel.colors, folded)
    ? panel.colors[folded]
    : folded.replace(/^#/, "");
  if (!/^([0-9a-f]{3}){1,2}$/.test(digits)) {
    const names = Object.keys(panel.colors).join(", ");
    throw new Error(`Unknown colour "${inWords(color)}". Use #RRGGBB, #RGB, rgb(…) or: ${names}.`);
  }
  if (digits.length === 3) digits = digits.replace(/./g, "$&$&");
  return digits.match(/../g).map((pair) => parseInt(pair, 16));
}

// A function from a row, of so many, to its fill style. A palette beats a colour.
function parseInk(color, palette) {
  const flat = parseColor(color ?? "white");
  if (palette == null) return () => `rgb(${flat})`;
  const ends = typeof palette === "object" ? palette : named(panel.palettes, palette, "palette");
  const [from, to] = [parseColor(ends.from), parseColor(ends.to)];
  return (row, rows) => {
    const share = Math.min(Math.max(row, 0), rows - 1) / Math.max(rows - 1, 1);
    return `rgb(${from.map((start, i) => Math.floor(start + (to[i] - start) * share + 0.5))})`;
  };
}

// Each row of a picture as its runs of ink: [x, length].
const runsOf = (rows) =>
  rows.map((row) => [...row.matchAll(/#+/g)].map((m) => [m.index, m[0].length]));

const SHAPED = new RegExp(panel.shaped, "u");
const linesMet = new Map();
const hex = (character) => character.codePointAt(0).toString(16);
const readied = ([top, width, rows]) => ({ top, width, rows: runsOf(rows) });

// Joined or reordered text, as one wide glyph.
function shapedLine(line, fontName) {
  const path = `line/${fontName}/${line.map(hex)},`;
  if (!linesMet.has(path)) {
    const [rtl, ...glyphs] = askFor(path);
    linesMet.set(path, Object.assign(glyphs.map(readied), { rtl }));
  }
  return linesMet.get(path);
}

// How far a line's accents reach above the font's cell.
function accentHeight(line, fontName) {
  const isAccented = (character) => {
    const code = character.codePointAt(0);
    return panel.accented.some(([from, to]) => from <= code && code < to);
  };
  const [glyphs] = glyphsOf([line.filter(isAccented)], fontName);
  return Math.max(0, ...glyphs.map((glyph) => -glyph.top));
}

// The glyphs of each line.
function glyphsOf(lines, fontName) {
  const { glyphs, only } = panel.fonts[fontName];
  const isShaped = (line) => !only && SHAPED.test(line.join(""));
  const plain = lines.filter((line) => !isShaped(line)).flat();
  const unmet = new Set(plain.filter((character) => !(character in glyphs)));
  if (unmet.size) Object.assign(glyphs, askFor(`glyphs/${fontName}/${[...unmet].map(hex)},`));
  return lines.map((line) => {
    if (isShaped(line)) return shapedLine(line, fontName);
    return line.map((character) => {
      if (only && !glyphs[character]) {
        const code = hex(character).toUpperCase().padStart(4, "0");
        throw new Error(
          `The ${fontName} font cannot draw "${character}" (U+${code}). It has only ${only}`,
        );
      }
      const glyph = glyphs[character] ?? glyphs["?"];
      return (glyph.ready ??= readied(glyph));
    });
  });
}

const iconsMet = new Map();

function iconRuns(name, w, h) {
  if (!panel.icons.includes(name)) {
    throw new Error(`Unknown icon "${inWords(name)}". pixoo://reference/icons lists them.`);
  }
  const path = `icons/${name}/${w}x${h}`;
  if (!iconsMet.has(path)) iconsMet.set(path, runsOf(askFor(path)));
  return iconsMet.get(path);
}
