// The page's one connection to its server. It comes back by itself. tabs.py has the messages.

const RETRY_MS = [100, 300, 600, 1000, 2000];
const decoder = new TextDecoder();

/** A refused or lost call. It has the server's `hint`, `reason` and other facts. */
export class CallError extends Error {
  constructor({ message, ...facts }) {
    super(message);
    Object.assign(this, facts);
  }
}

const lost = () => new CallError({ message: "The studio has lost its server.", reason: "lost" });

export class Link {
  connected = false;
  /** This page's id on the server. It is new on each connection. */
  tab = null;
  #socket = null;
  #listeners = new Map();
  #calls = new Map();
  #number = 0;
  #failures = 0;

  /**
   * Listen for the server's news, as `listener(data, blob)`, or for "hello" (each connection),
   * "lost" and "refused" (a `tell` that failed). Returns a function that stops listening.
   */
  on(event, listener) {
    if (!this.#listeners.has(event)) this.#listeners.set(event, new Set());
    this.#listeners.get(event).add(listener);
    return () => this.#listeners.get(event).delete(listener);
  }

  /** Run now if connected, and after each reconnection: the place to ask for state. */
  whenConnected(listener) {
    if (this.connected) listener();
    return this.on("hello", listener);
  }

  /** Resolves to the operation's result, or rejects with a CallError. */
  call(op, args = {}) {
    if (!this.connected) return Promise.reject(lost());
    const id = ++this.#number;
    this.#socket.send(JSON.stringify({ id, op, args }));
    return new Promise((resolve, reject) => this.#calls.set(id, { resolve, reject }));
  }

  /** As `call`, with no answer. It is dropped while there is no server. */
  tell(op, args = {}) {
    if (this.connected) this.#socket.send(JSON.stringify({ op, args }));
  }

  open() {
    const url = new URL("socket", document.baseURI);
    url.protocol = url.protocol.replace("http", "ws");
    this.#socket = new WebSocket(url);
    this.#socket.binaryType = "arraybuffer";
    this.#socket.onmessage = ({ data }) => this.#receive(data);
    this.#socket.onclose = () => this.#closed();
  }

  #receive(data) {
    let blob;
    if (typeof data !== "string") {
      const length = new DataView(data).getUint32(0, true);
      blob = new Uint8Array(data, 4 + length);
      data = decoder.decode(new Uint8Array(data, 4, length));
    }
    const message = JSON.parse(data);
    if (message.event === "hello") {
      this.connected = true;
      this.tab = message.data.tab;
      this.#failures = 0;
    }
    if (message.event) return this.#emit(message.event, message.data, blob);
    const call = this.#calls.get(message.id);
    this.#calls.delete(message.id);
    if (!message.error) call.resolve(message.result);
    else if (call) call.reject(new CallError(message.error));
    else this.#emit("refused", new CallError(message.error));
  }

  #closed() {
    this.connected = false;
    for (const call of this.#calls.values()) call.reject(lost());
    this.#calls.clear();
    if (!this.#failures) this.#emit("lost");
    setTimeout(() => this.open(), RETRY_MS[this.#failures++] ?? RETRY_MS.at(-1));
  }

  #emit(event, data, blob) {
    for (const listener of [...(this.#listeners.get(event) ?? [])]) listener(data, blob);
  }
}
