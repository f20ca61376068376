import { appendFileSync, readdirSync, readFileSync, rmSync, statSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";
import { until } from "../support/until.ts";
import { EXECUTE, lastCall, logOf, script, withEndpoint, withIde } from "./setting.ts";

const NEVER_ASK = { preset: "never_ask" };
const FOLDER = ".rig/logs/calls";

const filesOf = (box) =>
  readdirSync(box.path(FOLDER), { recursive: true })
    .map((name) => box.path(FOLDER, name))
    .filter((path) => statSync(path).isFile());

test("has every call, and an execute call's script, output and images, in private files", async () => {
  const { box, ide, agent } = await withIde({ policy: NEVER_ASK });
  const image = { type: "image", mimeType: "image/png", data: Buffer.from("pixels").toString("base64") };
  await ide.script(EXECUTE, { result: { content: [{ type: "text", text: "3 usages" }, image] } });
  await agent.call(EXECUTE, script("count()", { project_name: "shop:goland" }));
  await agent.call("read_file", { file_path: "main.go", project_name: "blog" });
  await agent.call("no_such_tool");
  await box.rigctl(["stop"]);

  const entries = await logOf(box, "-n", "3");
  expect(entries).toMatchObject([
    {
      agent: "test-agent",
      project: "shop",
      why: "pinned",
      tool: EXECUTE,
      class: "execute",
      decision: "allowed",
      outcome: "ok",
    },
    { project: "blog", backend: expect.stringContaining("goland"), tool: "read_file", durationMs: expect.any(Number) },
    {
      tool: "no_such_tool",
      decision: "none",
      outcome: "unknown_tool",
      error: 'There is no tool named "no_such_tool".',
    },
  ]);
  const { stdout } = await box.rigctl(["log", entries[0].id, "--out", "shots"]);
  for (const part of ["to see", "1 │ count()", "1 │ 3 usages", "allowed (preset never_ask)"])
    expect(stdout).toContain(part);
  expect(readFileSync(/Saved image\/png to (.*)/.exec(stdout)[1], "utf8")).toBe("pixels");

  const toolsOf = async (...args) => (await logOf(box, ...args)).map(({ tool }) => tool);
  expect(await toolsOf("--project", "b*g")).toEqual(["read_file"]);
  expect(await toolsOf("--class", "execute", "--agent", "test-agent", "--since", "1h")).toEqual([EXECUTE]);
  expect(await toolsOf("--failed")).toEqual(["no_such_tool"]);
  expect(await toolsOf("--tool", "read")).toEqual([]);
  expect(await toolsOf("--since", "2999-01-01")).toEqual([]);
  for (const wrong of [
    ["--since", "lately"],
    ["--project", "."],
    ["-n", "0"],
  ])
    expect((await box.rigctl(["log", ...wrong])).code).toBe(2);
  expect((await box.rigctl(["log", "*"])).stderr).toContain("Error [not_found]");

  expect(box.daemonPids()).toEqual([]);
  for (const file of filesOf(box)) {
    expect(statSync(file).mode & 0o077).toBe(0);
    expect(readFileSync(file, "utf8")).not.toContain("package main");
  }
});

test("masks secrets on disk, while the IDE and the agent get them as they are", async () => {
  const endpoints = [{ id: "a", url: "http://127.0.0.1:1/mcp", headers: { "X-Pass": "configured-value" } }];
  const { box, agent, ran } = await withIde({ policy: NEVER_ASK, endpoints });
  const code = 'login(password = "hunter-two"); send("configured-value")';
  expect(await agent.text(EXECUTE, script(code, { env: { API_TOKEN: "plain-words" } }))).toContain(code);
  expect(ran()).toEqual([code]);
  expect((await lastCall(box)).arguments.code).toBe('login(password = "[masked]"); send("[masked]")');
  for (const file of filesOf(box))
    expect(readFileSync(file, "utf8")).not.toMatch(/hunter-two|configured-value|plain-words/);
});

test("masks secrets in a command's output, which the IDE wraps in JSON", async () => {
  const { box, ide, agent } = await withIde();
  const command_output = `$ cat secrets\nghp_${"A1b2C3d4".repeat(5)}\npassword: hunter-two\ndone`;
  await ide.script("execute_terminal_command", { reply: { command_output } });
  expect(await agent.json("execute_terminal_command", { command: "cat secrets" })).toEqual({ command_output });
  expect(JSON.parse((await lastCall(box, "execute_terminal_command")).output)).toEqual({
    command_output: "$ cat secrets\n[masked]\npassword: [masked]\ndone",
  });
});

test("keeps the masked reason that an IDE gave for failing a read", async () => {
  const { box, ide, agent } = await withIde();
  const text = `File is locked\nby https://me:hunter-two@vcs.example${"\n  at Frame".repeat(20_000)}`;
  await ide.script("read_file", { result: { isError: true, content: [{ type: "text", text }] } });
  await agent.call("read_file", { file_path: "main.go" });
  const { id, error } = await lastCall(box, "read_file");
  expect(error).toMatch(
    /^File is locked\nby https:\/\/me:\[masked]@vcs.example\n.{900,1000}\[cut: it had \d+ characters]$/s,
  );
  expect((await box.rigctl(["log"])).stdout).toContain("tool_error: File is locked by");
  expect((await box.rigctl(["log", id])).stdout).toContain("2 │ by https://me:[masked]@vcs.example");
});

test("prints a failed script's reason and error as lines, above its code", async () => {
  const { box, ide, agent } = await withIde({ policy: NEVER_ASK });
  await ide.script(EXECUTE, { result: { isError: true, content: [{ type: "text", text: "Unresolved: x" }] } });
  await agent.call(EXECUTE, script("x()", { reason: "one\ntwo" }));
  const { stdout } = await box.rigctl(["log", (await lastCall(box)).id]);
  expect(stdout).toMatch(/1 │ one\n +2 │ two.*1 │ Unresolved: x.*1 │ x\(\)/s);
});

test("a call is in the log before its agent has the answer", async () => {
  const { box, agent } = await withEndpoint({ policy: {} });
  for (let calls = 1; calls <= 1000; calls++) {
    await agent.call("a__echo");
    expect(box.read(FOLDER, "entries.jsonl").split("\n")).toHaveLength(calls + 1);
  }
});

test("a call that was running when the daemon was killed is in the log, once", async () => {
  const { box, ide, agent } = await withIde({ policy: NEVER_ASK });
  await agent.call(EXECUTE, script("quick()"));
  await ide.script(EXECUTE, { until: box.path("never") });
  agent.call(EXECUTE, script("slow()")).catch(() => {});
  await ide.untilCalled(EXECUTE, 2);
  expect(await logOf(box, "--tool", EXECUTE)).toHaveLength(1);
  await agent.close();
  await box.killDaemon();
  appendFileSync(box.path(FOLDER, "entries.jsonl"), '{"v":1,"id":"cut of');

  for (const step of [() => {}, () => box.rigctl(["start"]), () => box.rigctl(["restart"])]) {
    await step();
    expect((await logOf(box, "--tool", EXECUTE)).map(({ outcome }) => outcome)).toEqual(["ok", "outcome_unknown"]);
    expect((await lastCall(box)).arguments.code).toBe("slow()");
  }
  expect((await box.rigctl(["log"])).stderr).toContain("Left out 1 line");
});

test("so is an edit, without its arguments, while one that ended leaves a single entry", async () => {
  const { box, agent } = await withEndpoint({ policy: {} });
  const underWay = (count) =>
    until("it is on disk", () => readdirSync(box.path(FOLDER, "unfinished")).length === count);
  const ending = agent.text("a__write_gated", { until: box.path("go") });
  const killed = agent.text("a__write_gated", { until: box.path("secret-never") });
  await underWay(2);
  box.files(".", { go: "" });
  await ending;
  await underWay(1);
  await box.killDaemon();
  await killed;
  await box.rigctl(["start"]);
  expect((await logOf(box, "--tool", "a__*")).map(({ outcome }) => outcome)).toEqual(["ok", "outcome_unknown"]);
  expect(filesOf(box).filter((file) => readFileSync(file).includes("secret-never"))).toEqual([]);
});

test("stays under its cap, and a follower misses nothing across rotations", async () => {
  const { box, agent } = await withEndpoint({ policy: {}, callLog: { maxMib: 1 } });
  const follower = box.spawn(process.execPath, [executable("rigctl"), "log", "--follow", "--json", "--tool", "a__*"]);
  let printed = "";
  follower.stdout.on("data", (chunk) => {
    printed += chunk;
  });
  const followed = () => printed.split("\n").slice(0, -1);
  await agent.call("a__echo");
  for (let calls = 1; calls < 3000; calls += 250) {
    await until("the follower has caught up", () => followed().length === calls);
    await Promise.all(Array.from({ length: 250 }, () => agent.call("a__echo")));
  }
  await until("the follower has all", () => followed().length === 3001);
  const ids = followed().map((line) => JSON.parse(line).id);
  expect(new Set(ids).size).toBe(3001);

  expect(filesOf(box).reduce((sum, file) => sum + statSync(file).size, 0)).toBeLessThanOrEqual(2 ** 19);
  const kept = (await logOf(box, "-n", "5000")).map(({ id }) => id);
  expect(kept.length).toBeGreaterThan(1500);
  expect(kept).toEqual(ids.slice(-kept.length));

  rmSync(box.path(FOLDER), { recursive: true });
  await until(
    "a deleted log is begun again",
    async () => (await agent.call("a__echo")) && (await logOf(box)).length > 0,
  );
});

test("cuts a huge script and output and says so, and finds a call behind them", async () => {
  const { box, ide, agent } = await withIde({ policy: NEVER_ASK });
  await agent.call(EXECUTE, script("small()"));
  const { id } = await lastCall(box);
  await ide.script(EXECUTE, { reply: "é".repeat(2_000_000) });
  await agent.call(EXECUTE, script("x".repeat(1_500_000), { decoy: { v: 1, id } }));
  const huge = await lastCall(box);
  expect(huge.arguments.code.slice(2 ** 18)).toBe("\n[cut: it had 1500000 characters]");
  expect(huge.output.slice(2 ** 18 - 1)).toBe("é\n[cut: it had 2000000 characters]");
  expect((await box.rigctlJson(["log", id])).arguments.code).toBe("small()");
});

test("reads a log stored in format 1, and says that it leaves out a later format", async () => {
  const box = sandbox({ env: { TZ: "Asia/Tokyo" } });
  box.files(FOLDER, {
    "entries.jsonl.1":
      '{"v":1,"id":"3fa9c21","time":"2027-01-02T08:15:00.000Z","agent":"codex","pid":7,"project":"shop","backend":"goland-9","why":"pinned","tool":"steroid_execute_code","class":"execute","decision":"approved","by":"page","durationMs":1500,"outcome":"ok","hasDetails":true}\n',
    "entries.jsonl": '{"v":2,"call":"3fa9c22"}\n',
    "details.jsonl": '{"v":1,"id":"3fa9c21","arguments":{"code":"run()"},"output":"done","images":[]}\n',
  });
  const { stdout, stderr } = await box.rigctl(["log", "--since", "2027-01-02 17:00"]);
  expect(stdout).toMatch(
    /2027-01-02 17:15:00 +3fa9c21 +codex +shop +goland-9 +steroid_execute_code +approved +1.5s +ok/,
  );
  expect(stderr).toContain("later release");
  expect(await box.rigctlJson(["log", "3fa9c21"])).toMatchObject({ arguments: { code: "run()" }, output: "done" });
});
