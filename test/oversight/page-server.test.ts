import { once } from "node:events";
import { chmodSync, statSync } from "node:fs";
import { request } from "node:http";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";
import { startPage, untilWaiting } from "../support/review.ts";
import { until } from "../support/until.ts";
import { withEndpoint } from "./setting.ts";

/** Unlike fetch, this sends any Host. */
async function statusOf(url, { body, ...headers } = {}) {
  const sent = request(url, { method: body ? "POST" : "GET", headers }).end(body);
  const [response] = await once(sent, "response");
  response.destroy();
  return response.statusCode;
}

test("answers only its own page: with the token, its own Host and its own Origin", async () => {
  const { box, server, agent } = await withEndpoint();
  const result = agent.text("a__echo");
  const [{ id }] = await untilWaiting(box);
  const { url } = await startPage(box);
  const { origin, hostname, port } = new URL(url);
  expect(hostname).toBe("127.0.0.1");

  for (const path of ["", "app.js", "live", "log", `call?id=${id}`, "tools"]) {
    expect(await statusOf(`${origin}/${path}`)).toBe(403);
    expect(await statusOf(`${origin}/${"é".repeat(32)}/${path}`)).toBe(403);
    expect(await statusOf(url + path, { host: `rebound.example:${port}` })).toBe(403);
    expect(await statusOf(url + path, { origin: "http://127.0.0.1:1" })).toBe(403);
  }
  const body = JSON.stringify({ id });
  expect(await statusOf(`${url}approve`, { body })).toBe(403);
  expect(await statusOf(`${url}approve`, { body, origin: "null" })).toBe(403);
  expect(await statusOf(`${url}approve?id=${id}`)).toBe(404);
  expect(await statusOf(`${url}..%2Frigctl.cjs`)).toBe(404);
  expect(await statusOf(`${url}approve`, { body: "[", origin })).toBe(400);
  expect(await statusOf(`${url}approve`, { body: JSON.stringify({ id, edited: 1 }), origin })).toBe(400);
  expect(await statusOf(`${url}approve`, { body, origin, "content-length": 2 ** 30 })).toBe(413);
  expect(await statusOf(`${url}approve`, { body: JSON.stringify({ id, backend: "another" }), origin })).toBe(409);
  expect(server.calls("echo")).toEqual([]);

  expect((await fetch(url.slice(0, -1))).headers.get("content-security-policy")).toContain("default-src 'none'");
  expect(await statusOf(`${url}approve`, { body, origin })).toBe(200);
  expect(await result).toBe("server {}");

  const taken = await box.rigctl(["ui", "--port", port]);
  expect(taken).toMatchObject({ code: 1, stderr: expect.stringContaining(`Port ${port} cannot be used`) });
});

test("started without a terminal, as an agent would, it can reject but not approve", async () => {
  const { box, server, agent } = await withEndpoint();
  const result = agent.text("a__echo");
  const body = JSON.stringify({ id: (await untilWaiting(box))[0].id });
  const [printed] = await once(box.spawn(process.execPath, [executable("rigctl"), "ui"]).stdout, "data");
  const url = new URL(printed.toString().trim());
  expect(await statusOf(`${url}approve`, { body, origin: url.origin })).toBe(403);
  const allowing = JSON.stringify({ ...JSON.parse(body), allow: true });
  expect(await statusOf(`${url}approve`, { body: allowing, origin: url.origin })).toBe(403);
  expect(await statusOf(`${url}reject`, { body, origin: url.origin })).toBe(200);
  expect(await result).toMatch(/^Error \[rejected\]/);
  expect(server.calls("echo")).toEqual([]);
});

test("--open keeps the token off the browser's command line", async () => {
  const box = sandbox();
  for (const name of ["xdg-open", "open"]) {
    chmodSync(`${box.files("bin", { [name]: '#!/bin/sh\nprintf %s "$*" > "$HOME/opened"' })}/${name}`, 0o755);
  }
  const { url, terminal } = await startPage(box, ["--open"], {
    env: { PATH: `${box.path("bin")}:${process.env.PATH}` },
  });
  const file = await until("a browser is opened", () => box.read("opened"));
  expect(box.read(file)).toContain(url);
  expect(statSync(file).mode & 0o077).toBe(0);
  terminal.type("\x03");
  expect(await terminal.exited).toBe(0);
  expect(statSync(file, { throwIfNoEntry: false })).toBeUndefined();
});
