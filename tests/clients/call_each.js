// Reads {sdk, url or command, calls} on standard input, makes the calls with the official
// TypeScript client, and prints what came back. The client throws on anything it does not accept.
import { json } from "node:stream/consumers";

const { sdk, url, command, calls } = await json(process.stdin);
const { Client } = await import(`${sdk}/client/index.js`);
const { StdioClientTransport } = await import(`${sdk}/client/stdio.js`);
const { StreamableHTTPClientTransport } = await import(`${sdk}/client/streamableHttp.js`);

const client = new Client({ name: "pixelwright-tests", version: "1" });
await client.connect(
  url
    ? new StreamableHTTPClientTransport(new URL(url))
    : new StdioClientTransport({ command: command[0], args: command.slice(1), env: process.env }),
);
const { tools } = await client.listTools();
const outcomes = {};
for (const { name } of tools) {
  const good = await client.callTool({ name, arguments: calls[name] }, undefined, { timeout: 120_000 });
  const bad = await client.callTool({ name, arguments: { misspelt: true } });
  const failed = good.isError || good.structuredContent.ok === false;
  outcomes[name] = [failed ? good.content[0].text : "ok", bad.structuredContent.error.data.reason];
}
await client.close();
console.log(JSON.stringify(outcomes));
