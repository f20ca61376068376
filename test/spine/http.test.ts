import { once } from "node:events";
import { createServer, request } from "node:http";
import { json } from "node:stream/consumers";
import * as zlib from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";

const DONE = { content: [{ type: "text", text: "done" }] };
const RESULTS = {
  initialize: { protocolVersion: "2025-06-18", capabilities: { tools: {} }, serverInfo: { name: "plain" } },
  "tools/list": { tools: [{ name: "write", inputSchema: { type: "object" } }] },
  "tools/call": DONE,
};

async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  return `127.0.0.1:${server.address().port}`;
}

/** `answerCall` gets the response and the text that a good server would send. `intercept` may answer any request. */
async function withServer(answerCall, { user = "", headers, intercept = (_request, _response) => false } = {}) {
  const calls = [];
  const host = await listen(async (request, response) => {
    if (intercept(request, response)) return;
    if (request.method !== "POST") return response.writeHead(405).end();
    const { id, method } = await json(request);
    if (id === undefined) return response.writeHead(202).end();
    const text = JSON.stringify({ jsonrpc: "2.0", id, result: RESULTS[method] ?? {} });
    if (method !== "tools/call") return response.end(text);
    calls.push(request.headersDistinct);
    answerCall(response, text);
  });
  const box = sandbox();
  box.configure({ endpoints: [{ id: "a", url: `http://${user}${host}/mcp`, headers }] });
  const agent = await box.agent();
  return { box, calls, write: () => agent.text("a__write") };
}

/** What a call, `status` and `endpoint test` say of an endpoint that answers every request alike. */
async function reportsOn(status, headers) {
  const intercept = (_request, response) => response.writeHead(status, headers).end();
  const { box, write } = await withServer(plainly, { intercept, headers: { "x-key": "hunter2" } });
  return [await write(), (await box.rigctl(["status"])).stdout, (await box.rigctl(["endpoint", "test", "a"])).stderr];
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

test.each([401, 403])("an endpoint that answers HTTP %i is said to want credentials", async (status) => {
  for (const report of await reportsOn(status, { "www-authenticate": "Bearer" })) {
    expect(report).toMatch(new RegExp(`HTTP ${status}.*credentials.*OAuth.*--header.*stdio bridge`, "s"));
  }
});

test.each([401, 403])("a call refused with HTTP %i after the handshake is said to want credentials", async (status) => {
  const { write } = await withServer((response) => response.writeHead(status).end());
  expect(await write()).toMatch(/\nThe call did not run.*credentials.*--header/);
});

test.each([307, 308])("HTTP %i within the origin is followed, and each call is sent once", async (status) => {
  const intercept = ({ url }, response) =>
    url === "/mcp" && response.writeHead(status, { location: "/mcp/" }).end("go");
  const { calls, write } = await withServer(plainly, { intercept, headers: { "x-key": "k" } });
  expect([await write(), await write()]).toEqual(["done", "done"]);
  expect(calls).toMatchObject([{ "x-key": ["k"] }, { "x-key": ["k"] }]);
});

test("the older transport follows redirects of its stream and of its address to post to", async () => {
  const box = sandbox();
  const { port } = await startMcpServer(box, { transport: "sse" });
  const host = await listen((incoming, response) => {
    const { url, method, headers } = incoming;
    if (!url.startsWith("/new/")) return response.writeHead(307, { location: `/new${url}` }).end();
    const relay = (answer) => answer.pipe(response.writeHead(answer.statusCode, answer.headers));
    incoming.pipe(request({ host: "127.0.0.1", port, path: url, method, headers }, relay).on("error", () => {}));
  });
  box.configure({ endpoints: [{ id: "a", url: `http://${host}/sse` }] });
  expect(await (await box.agent()).text("a__echo")).toBe("server {}");
});

test.each([302, 303, 307])("an edit that ran and then answered HTTP %i is not sent again", async (status) => {
  const answers = [(response) => response.writeHead(status, { location: "/mcp/" }).end(), plainly];
  const { calls, write } = await withServer((response, text) => (answers.shift() ?? plainly)(response, text));
  expect([await write(), await write()]).toEqual([
    expect.stringMatching(/^Error \[outcome_unknown\].*\/mcp\//),
    "done",
  ]);
  expect(calls).toHaveLength(2);
});

test("a redirect to another origin is shown without secrets, and not followed", async () => {
  const visits = [];
  const other = await listen(({ url }, response) => response.end(String(visits.push(url))));
  for (const report of await reportsOn(307, { location: `http://me:s3cret@${other}/hunter2/in?t=s3cret#s3cret` })) {
    expect(report).toContain(`HTTP 307 Temporary Redirect to http://${other}/***/in.`);
    expect(report).toContain("set-url");
    expect(report).not.toContain("s3cret");
  }
  expect(visits).toEqual([]);
});

test.each([301, 307])("an endless HTTP %i redirect is an error that shows where it leads", async (status) => {
  expect((await reportsOn(status, { location: "/round" }))[0]).toMatch(
    new RegExp(`HTTP ${status} .* to http:.*/round`),
  );
});

const ENCODINGS = [
  ["gzip", "gzip", zlib.createGzip],
  ["deflate", "deflate", zlib.createDeflate],
  ["bare deflate", "deflate", zlib.createDeflateRaw],
  ["brotli", "br", zlib.createBrotliCompress],
];

function compressed(response, encoding, create, type = "application/json") {
  const stream = create();
  stream.pipe(response.writeHead(200, { "content-encoding": encoding, "content-type": type }));
  return stream;
}

test.each(ENCODINGS)("an answer in %s is decoded", async (_, encoding, create) => {
  const { write } = await withServer((response, text) => compressed(response, encoding, create).end(text));
  expect(await write()).toBe("done");
});

test.each(ENCODINGS)("an event stream in %s is decoded before it ends", async (_, encoding, create) => {
  const { write } = await withServer((response, text) => {
    const stream = compressed(response, encoding, create, "text/event-stream");
    stream.write(`data: ${text}\n\n`, () => stream.flush());
  });
  expect(await write()).toBe("done");
});

test("the limit on an answer counts its bytes after inflation", async () => {
  const bomb = Buffer.concat(Array(1000).fill(zlib.gzipSync(Buffer.alloc(2 ** 20, "x"))));
  const { write } = await withServer((response) =>
    response.writeHead(200, { "content-encoding": "gzip" }).end(Buffer.concat([zlib.gzipSync('{"result":"'), bomb])),
  );
  expect(await write()).toMatch(/^Error \[limit_exceeded\].*larger than 256 MiB.\nThe call ran/);
});

test.each([
  ["gzip", "not valid gzip"],
  ["compress", "encoded as compress"],
])("an answer that cannot be decoded as %s says so", async (encoding, words) => {
  const { write } = await withServer((response, text) => response.setHeader("content-encoding", encoding).end(text));
  expect(await write()).toMatch(new RegExp(`^Error \\[outcome_unknown\\].*${words}`));
});
