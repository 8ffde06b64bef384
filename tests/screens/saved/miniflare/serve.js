// Runs front.js over a KV namespace and a D1 database, prints its address, and ends with its input.
import { readFileSync } from "node:fs";
import { Miniflare, Response } from "miniflare";

const miniflare = new Miniflare({
  host: "127.0.0.1",
  port: 0,
  // Otherwise it downloads a sample of request metadata from Cloudflare.
  cf: false,
  outboundService: () => new Response("The tests stay on loopback.", { status: 502 }),
  modules: true,
  script: readFileSync(new URL("front.js", import.meta.url), "utf8"),
  compatibilityDate: "2025-01-01",
  kvNamespaces: ["KV"],
  d1Databases: ["D1"],
});
console.log((await miniflare.ready).origin);
process.stdin.on("end", () => miniflare.dispose()).resume();
