import { readFileSync, statSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { NEVER_ASK, remoteEntry, untilOpen } from "../remote/support.ts";
import { sandbox } from "../support/fixture.ts";
import { startIde, untilServed } from "../support/jetbrains.ts";
import { readJournal, startMcpServer, stdioServer } from "../support/mcp-server.ts";
import { doubleScript } from "../support/package.ts";
import { until } from "../support/until.ts";

const MIB = 2 ** 20;
/** Large enough that all work on a result with it leaves the daemon's main thread. */
const PADDING = "x ".repeat(1.5 * MIB);

async function withEndpoint(transport) {
  const box = sandbox();
  const journal = box.path("journal");
  const address =
    transport === "stdio" ? stdioServer(journal) : { url: (await startMcpServer(box, { transport, journal })).url };
  box.configure({ endpoints: [{ id: "a", ...address }] });
  const agent = await box.agent();
  await agent.untilListed("a__echo");
  return { box, agent, calls: () => readJournal(journal).flatMap(({ name }) => name ?? []) };
}

async function withIde(options = {}) {
  const box = sandbox({ config: NEVER_ASK });
  const shop = box.repository("shop");
  const ide = await startIde(box, { projects: [shop], ...options });
  const agent = await box.agent({ cwd: shop });
  await untilServed(agent, "shop", options.steroid ? 2 : 1);
  return { box, shop, ide, agent };
}

const fileIn = (notice) => /the file (\S+)$/.exec(notice.trim())[1];
const withoutPadding = (text) => text.replace(PADDING, "<padding>").slice(0, 1000);

test.each(["json", "stream", "sse", "stdio"])(
  "a read whose result is past the limit over %s runs once, says so, and harms no other call",
  async (transport) => {
    const { box, agent, calls } = await withEndpoint(transport);
    const edit = agent.text("a__write_gated", { until: box.path("gate") });
    await until("the edit runs", () => calls().length > 0);
    expect(await agent.text("a__large", { unit: "x", times: 257 * MIB })).toMatch(
      /^Error \[limit_exceeded\].*larger than 256 MiB.\nThe call ran\./,
    );
    writeFileSync(box.path("gate"), "");
    expect(await edit).toBe("server done");
    expect(calls()).toEqual(["write_gated", "large"]);
  },
);

test("many text items become one private text file", async () => {
  const { agent } = await withEndpoint("stream");
  const file = fileIn(await agent.text("a__many", { times: 300_000 }));
  expect([file.slice(-4), statSync(file).mode & 0o777]).toEqual([".txt", 0o600]);
  expect(readFileSync(file, "utf8") === Array.from({ length: 300_000 }, (_, n) => `item ${n}`).join("\n")).toBe(true);
});

test("a result with structure becomes a JSON file, also for rigctl", async () => {
  const { box } = await withEndpoint("stdio");
  const { stdout } = await box.rigctl(["call", "a__many", "--args", '{"times":300000,"structured":true}']);
  expect(fileIn(stdout)).toMatch(/\.json$/);
  expect(JSON.parse(readFileSync(fileIn(stdout), "utf8")).structuredContent.items).toHaveLength(300_000);
});

test("a large error loses its structure and stays an error", async () => {
  const { agent } = await withEndpoint("json");
  const extra = { isError: true, structuredContent: {} };
  const { content, isError } = await agent.call("a__large", { unit: "é", times: 5 * MIB, extra });
  expect(isError).toBe(true);
  expect(readFileSync(fileIn(content[0].text), "utf8") === "é".repeat(5 * MIB)).toBe(true);
});

test("a large result that only looks like JSON is an error, and the next one is saved", async () => {
  const box = sandbox();
  box.configure({
    endpoints: [{ id: "a", command: process.execPath, args: [doubleScript("unruly-server"), "stdio", "/dev/null"] }],
  });
  const agent = await box.agent();
  const call = (more) =>
    agent.text("a__read", { member: `"result":{"content":[{"type":"text","text":"PADDING"}${more}]}`, padding: 9e6 });
  expect(await call(",,")).toMatch(/^Error \[limit_exceeded\].*\nThe call ran\./s);
  expect(statSync(fileIn(await call(""))).size).toBe(9e6);
});

test("a large partial answer of an IDE starts with INCOMPLETE", async () => {
  const { ide, agent } = await withIde();
  await ide.script("search_text", { reply: { items: [PADDING], more: true } });
  expect(withoutPadding(await agent.text("search_text", { q: "a" }))).toMatch(/^INCOMPLETE: .*\n.*<padding>/);
});

test.each(["text", "bridge"])("a script's large output through Steroid (%s) is logged masked", async (steroid) => {
  const { box, ide, agent } = await withIde({ steroid });
  await ide.script("steroid_execute_code", { reply: `TOKEN=hunter2 ${PADDING}` });
  const text = await agent.text("steroid_execute_code", { task_id: "t", reason: "test", code: "x" });
  expect(withoutPadding(text)).toContain("TOKEN=hunter2 <padding>");
  expect(JSON.parse(box.read(".rig/logs/calls/details.jsonl")).output).toMatch(/TOKEN=\[masked\] x x .*\n\[cut: /);
});

test("a large error of Steroid's names rig's tools", async () => {
  const { ide, agent } = await withIde({ steroid: "bridge" });
  const content = [{ type: "text", text: `see steroid_list_projects ${PADDING}` }];
  await ide.script("steroid_execute_code", { result: { content, isError: true } });
  const text = await agent.text("steroid_execute_code", { task_id: "t", reason: "test", code: "x" });
  expect(withoutPadding(text)).toContain("see list_projects <padding>");
});

test("a large result through a share shows no path of the host", async () => {
  const { box, shop, ide } = await withIde();
  const { socket } = await box.rigctlJson(["share", "shop", "--as", "/workspace", "--tool", "search_text"]);
  const guest = await box.agent({ args: ["--socket", socket] });
  await ide.script("search_text", { reply: `${PADDING}\n${shop}/a.txt\n${box.home}/key` });
  expect(withoutPadding(await guest.text("search_text", { q: "a" }))).toBe(
    "<padding>\n/workspace/a.txt\n<outside the share>",
  );
});

test("a remote's large result comes in this machine's paths", async () => {
  const { box: far, shop, ide } = await withIde();
  const near = sandbox();
  near.configure({ remotes: [remoteEntry("box", far, { paths: [{ local: "/here", remote: shop }] })] });
  const agent = await near.agent();
  await untilOpen(agent, "box/shop");
  await ide.script("search_text", { reply: `${PADDING}\n${shop}/a.txt` });
  const text = await agent.text("search_text", { project_name: "box/shop", q: "a" });
  expect(withoutPadding(text)).toBe("<padding>\n/here/a.txt");
});
