// The console: errors go out as short text, and the rest goes nowhere.
// A page that logs in a loop would otherwise flood the pipe.

const MOST_REPORTS = 100;
const LONGEST_REPORT = 1000;
const realConsoleError = console.error.bind(console);
let reports = 0;

function report(text) {
  if (++reports <= MOST_REPORTS) realConsoleError(text.slice(0, LONGEST_REPORT));
}

function inWords(value) {
  try {
    const plain = Array.isArray(value) || value?.constructor === Object;
    return plain ? JSON.stringify(value) : String(value);
  } catch {
    return Object.prototype.toString.call(value);
  }
}

function sentence([first = "", ...rest]) {
  const filled = inWords(first).replace(/%[sdifoOc]/g, (slot) => {
    if (!rest.length) return slot;
    const value = rest.shift();
    return slot === "%c" ? "" : inWords(value);
  });
  return [filled, ...rest.map(inWords)].join(" ");
}

function installConsole() {
  for (const [name, member] of Object.entries(console)) {
    if (typeof member === "function" && name !== "createTask") console[name] = () => {};
  }
  console.error = (...values) => report(sentence(values));
  console.assert = (holds, ...values) => {
    if (!holds)
      report(values.length ? `Assertion failed: ${sentence(values)}` : "Assertion failed");
  };
}
