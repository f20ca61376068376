import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { shop, user } from "../code/project.ts";
import { logOf, withEndpoint } from "../oversight/setting.ts";
import { approveWaiting } from "../support/review.ts";

test("while the log cannot be written calls go on and the user is told, and afterwards nothing is missing", async () => {
  const { box, agent } = await withEndpoint();
  const read = () => agent.text("a__large", { unit: "x", times: 1 });
  await read();
  const [pid] = box.daemonPids();
  // A limit on file size fails a write part-way, as a full disk does.
  const limitTo = async (bytes) =>
    expect((await box.run("prlimit", [`--pid=${pid}`, `--fsize=${bytes}:`])).code).toBe(0);
  const problems = async () => (await box.rigctlJson(["status"])).problems.map(({ code }) => code);
  await limitTo(statSync(box.path(".rig/logs/calls/entries.jsonl")).size + 50);

  for (let calls = 0; calls < 5; calls++) expect(await read()).toBe("x");
  const reviewed = agent.text("a__echo", { code: "y".repeat(1000) });
  const { id } = await approveWaiting(box);
  expect(await reviewed).toMatch(/^server/);
  expect(await problems()).toEqual(["call_log_unwritten"]);
  expect(await box.rigctl(["log"])).toMatchObject({ code: 0, stderr: "" });
  expect(await logOf(box)).toHaveLength(1);

  await limitTo("unlimited");
  await read();
  expect(await logOf(box)).toHaveLength(8);
  expect((await box.rigctlJson(["log", id])).arguments.code).toHaveLength(1000);
  expect(await problems()).toEqual([]);
});

test("a write that stops short truncates no source file", async () => {
  const large = `${user()}// ${"x".repeat(880_000)}\n`;
  const { box, root, agent, users } = await shop({ "large.ts": large });
  await users();
  expect((await box.run("prlimit", [`--pid=${box.daemonPids()[0]}`, "--fsize=500000:"])).code).toBe(0);
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello" })).toMatch(
    /^Error \[invalid_file\].*could not be written: EFBIG.*Nothing was changed/,
  );
  expect(box.git(root, "status", "--short")).toBe("");
});
