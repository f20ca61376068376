import { once } from "node:events";
import { joinParts, lineSplitter } from "../../src/common/wire/lines.ts";
import { until } from "./until.ts";

export const textOf = (result) =>
  result.content.flatMap((item) => (item.type === "text" ? [item.text] : [])).join("\n");

/** A bare MCP client on a child's pipes. It shows exactly what was sent, which the SDK's client would hide. */
export class TestAgent {
  /** Notifications, the server's own requests, and answers that nobody waited for. */
  received = [];
  stderr = "";
  /** Answers the server's requests, such as elicitation. Unset, they stay unanswered in `received`. */
  onRequest;
  server;
  private waiting = new Map();
  private lastId = 0;

  constructor(readonly child) {
    const onLine = (parts) => this.receive(JSON.parse(joinParts(parts).toString()));
    child.stdout.on("data", lineSplitter(Number.POSITIVE_INFINITY, { onLine, onOverflow() {} }));
    child.stderr?.on("data", (chunk) => {
      this.stderr += chunk;
    });
    child.stdin.on("error", () => {});
    child.on("close", () => {
      for (const answer of this.waiting.values()) answer({ error: { message: `the server exited: ${this.stderr}` } });
    });
  }

  async initialize({ name = "test-agent", capabilities = {} } = {}) {
    this.server = await this.request("initialize", {
      protocolVersion: "2025-11-25",
      capabilities,
      clientInfo: { name, version: "1" },
    });
    this.notify("notifications/initialized");
    return this;
  }

  /** Sends a request. `response` is the whole JSON-RPC answer. */
  send(method, params = {}) {
    const id = ++this.lastId;
    const response = new Promise((resolve) => this.waiting.set(id, resolve));
    this.write({ id, method, params });
    return { id, response };
  }

  async request(method, params = {}) {
    const { result, error } = await this.send(method, params).response;
    if (error) throw Object.assign(new Error(error.message), error);
    return result;
  }

  notify(method, params?) {
    this.write({ method, params });
  }

  call(name, input = {}, _meta?) {
    return this.request("tools/call", { name, arguments: input, _meta });
  }

  /** A result's text, whether or not it is an error. */
  async text(name, input = {}) {
    return textOf(await this.call(name, input));
  }

  /** The JSON in a result's first text item. Throws for an error result. */
  async json(name, input = {}) {
    const result = await this.call(name, input);
    if (result.isError) throw new Error(textOf(result));
    return JSON.parse(result.content[0].text);
  }

  async tools() {
    return (await this.request("tools/list")).tools;
  }

  async toolNames() {
    return (await this.tools()).map(({ name }) => name);
  }

  untilListed(name) {
    return until(`${name} is listed`, async () => (await this.toolNames()).includes(name));
  }

  notifications(method) {
    return this.received.filter((message) => message.method === method);
  }

  /** Ends its input, as a client does, and waits for the server to exit. */
  async close() {
    if (this.child.exitCode !== null || this.child.signalCode !== null) return;
    this.child.stdin.end();
    await once(this.child, "exit");
  }

  write(message) {
    this.child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", ...message })}\n`);
  }

  private async receive(message) {
    const answer = message.method === undefined && this.waiting.get(message.id);
    if (answer) {
      this.waiting.delete(message.id);
      answer(message);
      return;
    }
    this.received.push(message);
    if (message.method && message.id !== undefined && this.onRequest) {
      this.write({ id: message.id, result: await this.onRequest(message) });
    }
  }
}
