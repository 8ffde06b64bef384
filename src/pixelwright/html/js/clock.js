// The virtual clock: time passes only when `advance` says so.

const SHORTEST_NESTED_WAIT = 4;
const raise = reportError.bind(window);

// Resolves in a later task, by when every promise that is ready has run its reactions.
const nextTask = (() => {
  const { port1, port2 } = new MessageChannel();
  const waiting = [];
  port1.onmessage = () => waiting.shift()();
  const RealPromise = Promise;
  return () => new RealPromise((resolve) => port2.postMessage(waiting.push(resolve)));
})();

function attempt(callback, values) {
  try {
    // A string is code to evaluate, which the content policy refuses with its own error.
    if (typeof callback === "function") callback.apply(window, values);
    else (0, eval)(String(callback));
  } catch (error) {
    if (++reports <= MOST_REPORTS) raise(error);
  }
}

function installDate(elapsed) {
  const RealDate = Date;
  const start = RealDate.now();
  const now = () => start + elapsed();
  window.Date = RealDate.prototype.constructor = new Proxy(RealDate, {
    apply: () => new RealDate(now()).toString(),
    construct: (real, given, kind) => Reflect.construct(real, given.length ? given : [now()], kind),
  });
  RealDate.now = now;
}

function installClock() {
  let now = 0;
  let lastId = 0;
  let insideTimer = false;
  const timers = new Map();
  // Latest first, so that the next to fire is popped. Cleared timers are skipped then.
  const queue = [];
  const frameCallbacks = new Map();

  function enqueue(timer) {
    let [low, high] = [0, queue.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if ((queue[middle].due - timer.due || queue[middle].id - timer.id) > 0) low = middle + 1;
      else high = middle;
    }
    queue.splice(low, 0, timer);
  }

  const scheduler =
    (repeats) =>
    (callback, delay, ...values) => {
      const wait = Math.max(delay | 0, repeats || insideTimer ? SHORTEST_NESTED_WAIT : 0);
      const timer = { id: ++lastId, due: now + wait, wait, repeats, callback, values };
      timers.set(timer.id, timer);
      enqueue(timer);
      return timer.id;
    };

  window.setTimeout = scheduler(false);
  window.setInterval = scheduler(true);
  window.clearTimeout = window.clearInterval = (id) => void timers.delete(Number(id));
  window.requestAnimationFrame = window.webkitRequestAnimationFrame = (callback) => {
    if (typeof callback !== "function")
      throw new TypeError("requestAnimationFrame needs a function");
    frameCallbacks.set(++lastId, callback);
    return lastId;
  };
  window.cancelAnimationFrame = window.webkitCancelAnimationFrame = (id) => {
    frameCallbacks.delete(Number(id));
  };
  performance.now = () => now;
  Object.defineProperty(document.timeline, "currentTime", { get: () => now });
  installDate(() => now);

  async function fireTimers(until) {
    insideTimer = true;
    while (queue.length && queue.at(-1).due <= until) {
      const timer = queue.pop();
      if (!timers.has(timer.id)) continue;
      now = timer.due;
      timer.due += timer.wait;
      if (timer.repeats) enqueue(timer);
      else timers.delete(timer.id);
      attempt(timer.callback, timer.values);
      await nextTask();
    }
    insideTimer = false;
    now = until;
  }

  async function runFrameCallbacks() {
    for (const [id, callback] of [...frameCallbacks]) {
      if (!frameCallbacks.delete(id)) continue;
      attempt(callback, [now]);
      await nextTask();
    }
  }

  return async function advance(time) {
    await fireTimers(time);
    await runFrameCallbacks();
  };
}
