import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/fixture.ts";

const DONE = { content: [{ type: "text", text: "done" }] };
const RESULTS = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "plain" } },
  "tools/list": { tools: [{ name: "write", inputSchema: { type: "object" } }] },
  "tools/call": DONE,
};

/** `answerCall` gets the response and the text that a good server would send. */
async function withServer(answerCall, { user = "", headers } = {}) {
  const calls = [];
  const server = createServer(async (request, response) => {
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const text = JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method] ?? {} });
    if (method !== "tools/call") return response.end(text);
    calls.push(request.headersDistinct);
    answerCall(response, text);
  }).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const box = sandbox();
  box.configure({ endpoints: [{ id: "a", url: `http://${user}127.0.0.1:${server.address().port}/mcp`, headers }] });
  const agent = await box.agent();
  await agent.untilListed("a__write");
  return { calls, write: () => agent.text("a__write") };
}

const plainly = (response, text) => response.end(text);

test("a URL's credentials are sent, and no header is sent twice", async () => {
  const headers = { "Content-Type": "text/plain", "X-Team": "shop" };
  const { calls, write } = await withServer(plainly, { user: "me:p%40ss@", headers });
  await write();
  expect(calls).toMatchObject([
    { authorization: [`Basic ${btoa("me:p@ss")}`], "content-type": ["application/json"], "x-team": ["shop"] },
  ]);
});

test.each(
  Object.entries({
    "comes after early hints": (response, text) =>
      response.writeEarlyHints({ link: "</a>; rel=preload" }, () => response.end(text)),
    "ends with its connection": ({ socket }, text) => socket.end(`HTTP/1.0 200 OK\r\n\r\n${text}`),
    "closes its connection": (response, text) => response.setHeader("connection", "close").end(text),
  }),
)("an answer that %s arrives, call after call", async (_, answerCall) => {
  const { calls, write } = await withServer(answerCall);
  expect([await write(), await write(), await write()]).toEqual(["done", "done", "done"]);
  expect(calls).toHaveLength(3);
});

test.each(
  Object.entries({
    "is reset": ({ socket }) => socket.resetAndDestroy(),
    "closes in silence": ({ socket }) => socket.end(),
    "closes mid-answer": ({ socket }) => socket.end("HTTP/1.1 200 OK\r\ncontent-length: 99\r\n\r\n{"),
    "gets no HTTP back": ({ socket }) => socket.write("SSH-2.0\r\n"),
  }),
)("an edit whose reused connection %s is not sent again, and the next one works", async (_, fail) => {
  const answers = [plainly, fail, plainly];
  const { calls, write } = await withServer((response, text) => answers.shift()(response, text));
  expect([await write(), await write(), await write()]).toEqual([
    "done",
    expect.stringMatching(/^Error \[outcome_unknown\]/),
    "done",
  ]);
  expect(calls).toHaveLength(3);
});
