import { chmodSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { DaemonConnection } from "../../src/cli/connection.ts";
import { OversightService } from "../../src/gen/rig/v1/oversight_pb.ts";
import { startIde, untilServed } from "../support/jetbrains.ts";
import { readJournal } from "../support/mcp-server.ts";
import { rigctlAtTerminal } from "../support/pty.ts";
import { approveWaiting, untilWaiting, waitingCalls } from "../support/review.ts";
import { until } from "../support/until.ts";
import { EXECUTE, lastCall, logOf, script, withEndpoint, withIde } from "./setting.ts";

test("a held call reaches its server only after approval, which needs a terminal", async () => {
  const { box, server, agent } = await withEndpoint();
  const input = { code: "one\ntwo", reason: "to see", depth: 2 };
  const result = agent.text("a__echo", input);
  const [call] = await untilWaiting(box);
  expect(call).toMatchObject({
    agent: "test-agent",
    tool: "a__echo",
    reason: "to see",
    code: "one\ntwo",
    arguments: input,
  });

  const piped = await box.rigctl(["approve", call.id]);
  expect(piped.code).toBe(1);
  expect(piped.stderr).toContain("needs a terminal");
  expect(server.calls("echo")).toEqual([]);

  const twice = await Promise.all([1, 2].map(() => rigctlAtTerminal(box, ["approve", call.id])));
  expect(twice.map(({ code }) => code).sort()).toEqual([0, 1]);
  expect(await result).toBe(`server ${JSON.stringify(input)}`);
  expect(server.calls("echo")).toHaveLength(1);
});

test("a call that waits long becomes a job, and its repeat is not reviewed again", async () => {
  const { box, server, agent } = await withEndpoint({ jobAfterMs: 200 });
  const pending = await agent.text("a__echo", { code: "x" });
  expect(pending).toMatch(/^Error \[pending\]: .*rigctl review/);
  expect(await agent.text("a__echo", { code: "x" })).toBe(pending);
  const { id } = await approveWaiting(box);
  await until(
    "the job is done",
    async () => (await agent.text("wait_for_job", { job_id: id })) === 'server {"code":"x"}',
  );
  expect(server.calls("echo")).toHaveLength(1);
});

describe("nothing runs after", () => {
  const endings = {
    rejection: ["rejected", ({ box, id }) => box.rigctl(["reject", id, "use", "rename"])],
    cancellation: [
      "withdrawn",
      ({ agent, request }) => agent.notify("notifications/cancelled", { requestId: request.id }),
    ],
    "its agent's leaving": ["withdrawn", ({ agent }) => agent.close()],
    "a stop": ["withdrawn", ({ box }) => box.rigctl(["stop"]).then(() => box.rigctl(["start"]))],
  };
  test.each(Object.entries(endings))("%s", async (name, [decision, end]) => {
    const { box, server, agent } = await withEndpoint({ policy: { rules: [{ action: "ask", class: "edit" }] } });
    const request = agent.send("tools/call", { name: "a__reply", arguments: { code: "x" } });
    const [{ id }] = await untilWaiting(box);
    await end({ box, agent, request, id });
    await untilWaiting(box, 0);
    expect((await rigctlAtTerminal(box, ["approve", id])).text).toContain("Error [not_found]");
    expect(server.calls("reply")).toEqual([]);
    expect(await box.rigctlJson(["log", id])).toMatchObject({ decision, arguments: { code: "x" } });
    if (name !== "rejection") return;
    expect((await request.response).result.content[0].text).toMatch(
      /^Error \[rejected\]: .*\nTheir message: use rename\nThe call did not run/,
    );
  });

  test("expiry", async () => {
    const { box, server, agent } = await withEndpoint({ undeliveredMs: 300 });
    expect(await agent.text("a__echo")).toMatch(/^Error \[timeout\]: .*\nThe call did not run/);
    expect(await waitingCalls(box)).toEqual([]);
    expect(await logOf(box)).toMatchObject([{ decision: "expired", outcome: "timeout" }]);
    expect(server.calls("echo")).toEqual([]);
  });
});

test("an approval is for the backend that was shown, so a call that moves is reviewed again", async () => {
  const { box, agent, ide, shop, ran } = await withIde();
  const result = agent.text(EXECUTE, script("once()"));
  await untilWaiting(box);
  const other = await startIde(box, { product: "pycharm", projects: [shop], steroid: "bridge" });
  await untilServed(agent, "shop", 4);
  await ide.close(shop);
  await untilServed(agent, "shop", 2);

  expect((await approveWaiting(box)).product).toContain("GoLand");
  await untilWaiting(box);
  expect(other.calls(EXECUTE)).toEqual([]);
  expect((await approveWaiting(box)).product).toContain("PyCharm");
  expect(await result).toContain("ran once()");
  expect(ran()).toEqual([]);
  expect(other.calls(EXECUTE)).toHaveLength(1);
});

test.each([
  ["CRLF", "a\r\nb\r\n", "a\nnew\nb\n", "a\r\nnew\r\nb\r\n"],
  ["mixed ends", "a\r\nb\nc\r\nd\ne", "top\na\nB\nc\ne\nf", "top\r\na\r\nB\nc\r\ne\nf"],
  ["CRLF, and nothing edited", "a\r\nb", "a\nb", "a\r\nb"],
])("an edit that comes back with LF only keeps a script's %s", async (_name, code, edited, runs) => {
  const { box, server, agent } = await withEndpoint();
  const result = agent.text("a__echo", { code });
  const [{ id }] = await untilWaiting(box);
  const daemon = new DaemonConnection(box.path(".rig/control.sock"));
  await daemon.call(OversightService.method.approve, { answer: { id, edited } }).finally(() => daemon.close());
  expect((await result).includes("The user edited")).toBe(code !== runs);
  expect(server.calls("echo")).toMatchObject([{ input: { code: runs } }]);
});

describe("a client that offers elicitation", () => {
  const asking = { capabilities: { elicitation: {} } };

  test("is shown the code, and its user's answer decides", async () => {
    const { box, server, agent } = await withEndpoint({ agent: asking });
    const answering = (answer) => {
      agent.onRequest = () => answer;
      return agent.text("a__echo", { code: "safe()\u202e\x1b[2K", reason: "to see" });
    };
    expect(await answering({ action: "decline" })).toMatch(/^Error \[rejected\]/);
    expect(await answering({ action: "accept", content: { approve: false, message: "not now" } })).toContain("not now");
    expect(server.calls("echo")).toEqual([]);
    expect(await answering({ action: "accept", content: { approve: true } })).toMatch(/^server/);
    expect(agent.notifications("elicitation/create")[0].params.message).toContain(
      "Reason: to see\n\nsafe()\\u{202e}\\u{1b}[2K",
    );
    expect(await lastCall(box, "a__echo")).toMatchObject({ decision: "approved", by: "elicitation" });
  });

  test("leaves the call waiting if it cancels, and has its question withdrawn if the user answers elsewhere", async () => {
    const { box, agent } = await withEndpoint({ agent: asking });
    const unanswered = agent.text("a__echo");
    await approveWaiting(box);
    await unanswered;
    const [question] = agent.notifications("elicitation/create");
    expect(agent.notifications("notifications/cancelled")).toMatchObject([{ params: { requestId: question.id } }]);

    agent.onRequest = () => ({ action: "cancel" });
    const cancelled = agent.text("a__echo");
    await until("it was asked", () => agent.notifications("elicitation/create").length === 2);
    await approveWaiting(box);
    expect(await cancelled).toBe("server {}");
  });

  test("rejects when its user types a message and leaves the tick as it was", async () => {
    const { server, agent } = await withEndpoint({ agent: asking });
    agent.onRequest = () => ({ action: "accept", content: { approve: true, message: "do not" } });
    expect(await agent.text("a__echo")).toContain("Their message: do not");
    expect(server.calls("echo")).toEqual([]);
  });

  test("is shown a reason's lines, and right-to-left text apart from the code around it", async () => {
    const { agent } = await withEndpoint({ agent: asking });
    agent.onRequest = () => ({ action: "decline" });
    await agent.text("a__echo", { code: 'f("א", 1, 2, "ב")', reason: "one\ntwo" });
    expect(agent.notifications("elicitation/create")[0].params.message).toContain(
      'Reason: one\n│ two\n\nf("‹rtl 1›", 1, 2, "‹rtl 2›")\n┆ ‹rtl 1› א\n┆ ‹rtl 2› ב',
    );
  });

  test("is not asked about code too long to show whole", async () => {
    const { box, agent } = await withEndpoint({ agent: asking });
    agent.call("a__echo", { code: "x".repeat(20_000) }).catch(() => {});
    expect((await untilWaiting(box))[0].code).toHaveLength(20_000);
    expect(agent.notifications("elicitation/create")).toEqual([]);
  });
});

test("a desktop notification announces waiting calls as plain text, and a burst shares one", async () => {
  const { box, agent: starter } = await withEndpoint();
  const recorder = `#!${process.execPath}
    require("fs").appendFileSync(process.env.HOME + "/shown", JSON.stringify([process.env.DISPLAY, ...process.argv.slice(-2)]) + "\\n")`;
  for (const name of ["notify-send", "osascript"])
    chmodSync(`${box.files("bin", { [name]: recorder })}/${name}`, 0o755);
  await starter.close();
  await box.rigctl(["restart"], { env: { PATH: `${box.path("bin")}:${process.env.PATH}` } });
  const agent = await box.agent({ name: "-x $(id)", env: { DISPLAY: ":77" } });
  await agent.untilListed("a__echo");
  for (const code of [1, 2, 3]) agent.call("a__echo", { code, reason: "<a href='x'>b</a>\n\u202e" }).catch(() => {});

  const shown = () => readJournal(box.path("shown"));
  await until("both are shown", () => shown().length === 2);
  const reason =
    process.platform === "darwin" ? "<a href='x'>b</a> \\u{202e}" : "&lt;a href='x'&gt;b&lt;/a&gt; \\\\u{202e}";
  const body = `-x $(id) asks to run a__echo\n${reason}\nRun: rigctl review`;
  expect(shown().sort()).toEqual([
    [":77", "rig: 2 calls wait for review", body],
    [":77", "rig: a call waits for review", body],
  ]);
});
