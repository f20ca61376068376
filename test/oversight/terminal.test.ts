import { expect, test } from "vitest";
import { rigctlTerminal } from "../support/pty.ts";
import { untilWaiting } from "../support/review.ts";
import { EXECUTE, lastCall, script, withEndpoint, withIde } from "./setting.ts";

const PROMPT = "[q]uit: ";

/** An editor, at a path with a space, that saves `change(text)`. */
function editor(box, change) {
  const source = `const fs = require("fs"), file = process.argv.at(-1); fs.writeFileSync(file, (${change})(fs.readFileSync(file, "utf8"), file));`;
  return { EDITOR: `${process.execPath} "${box.files("my editor", { "edit.cjs": source })}/edit.cjs" --wait` };
}

test("shows the whole call, runs the user's edit, and gives the agent the diff", async () => {
  const { box, agent, ran } = await withIde({ agent: { name: "claude-code" } });
  const env = editor(box, (text, file) =>
    `\ufeff${text.replace("dropAll()", `count("${file.split(".").at(-1)}")`)}\n`.replaceAll("\n", "\r\n"),
  );
  const terminal = rigctlTerminal(box, ["review"], { env });
  await terminal.untilShown("Watching for calls");
  const result = agent.text(EXECUTE, script("open()\ndropAll()", { timeout: 30 }));

  await terminal.answer(PROMPT, "e");
  for (const part of [
    "claude-code",
    "shop (~/shop)",
    "GoLand",
    "to see",
    "1 │ open()",
    "2 │ dropAll()",
    '"timeout": 30',
  ]) {
    expect(terminal.text).toContain(part);
  }
  await terminal.untilShown('+count("kts")');
  expect(ran()).toEqual([]);
  await terminal.answer(PROMPT, "a");

  const diff = '@@ -1,2 +1,2 @@\n open()\n-dropAll()\n+count("kts")';
  expect(await result).toContain(diff);
  expect(ran()).toEqual(['open()\ncount("kts")']);
  expect(await lastCall(box)).toMatchObject({
    decision: "approved",
    by: "terminal",
    edited: true,
    diff: expect.stringContaining(diff),
  });
  await terminal.untilShown("Watching for calls");
  terminal.type("\x03");
  await terminal.exited;
});

test("rejects with a message, skips, and gives no typed-ahead answer to a call not yet shown", async () => {
  const { box, server, agent } = await withEndpoint();
  const results = ["first", "second", "third"].map((code) => agent.text("a__echo", { code }).catch(() => {}));
  await untilWaiting(box, 3);
  const terminal = rigctlTerminal(box, ["review", "--once"]);
  await terminal.answer(PROMPT, "");
  await terminal.answer(PROMPT, "a\ra\ra");
  await terminal.untilShown("second");
  await terminal.answer(PROMPT, "r");
  await terminal.answer("Message for the agent", "größer, bitte");
  await terminal.answer(PROMPT, "s");

  expect(await terminal.exited).toBe(0);
  expect(await results[1]).toContain("Their message: größer, bitte");
  expect(server.calls("echo").map(({ input }) => input.code)).toEqual(["first"]);
  expect(await untilWaiting(box)).toMatchObject([{ code: "third" }]);
});

test("drops a half-typed answer when its call goes, and carries on after a restart", async () => {
  const { box, server, agent } = await withEndpoint();
  const terminal = rigctlTerminal(box, ["review"]);
  agent.call("a__echo", { code: "first" });
  await terminal.untilShown(PROMPT);
  terminal.type("a");
  await terminal.untilShown("a");
  await box.rigctl(["restart"]);
  await terminal.untilShown("no longer waits");

  agent.call("a__echo", { code: "second" }).catch(() => {});
  await terminal.answer(PROMPT, "");
  await terminal.untilShown(PROMPT);
  terminal.type("\x03");
  expect(await terminal.exited).toBe(0);
  expect(server.calls("echo")).toEqual([]);
});

test("a failed editor or a broken edit leaves the call waiting", async () => {
  const { box, server, agent } = await withEndpoint();
  const result = agent.text("a__echo", { depth: 1 });
  await untilWaiting(box);
  const missing = rigctlTerminal(box, ["review"], { env: { EDITOR: "no-such-editor" } });
  await missing.answer(PROMPT, "e");
  await missing.untilShown("could not be started");
  await missing.answer(PROMPT, "q");

  const env = editor(box, (text) => {
    if (!text.includes("}")) return '{"depth": 9007199254740993}';
    return text.includes("993") ? '{"depth": 2}' : text.replace("}", "");
  });
  const terminal = rigctlTerminal(box, ["review"], { env });
  for (const key of ["e", "a"]) await terminal.answer(PROMPT, key);
  await terminal.untilShown("not a JSON object");
  for (const key of ["e", "a"]) await terminal.answer(PROMPT, key);
  await terminal.untilShown("more digits than rig can pass on");
  expect(server.calls("echo")).toEqual([]);
  for (const key of ["e", "a"]) await terminal.answer(PROMPT, key);
  expect(await result).toMatch(/^server \{"depth":2\}\nThe user edited/);
});

test("no text of an agent's can steer the terminal or hide code, in review or in the log", async () => {
  const trick = "\x1b[8m\x1b]0;title\x07\r\b\u009b2K\u202e\u2066\u200b\u2028\u3164\u{e0101}";
  const { box, agent } = await withEndpoint({ agent: { name: `name${trick}` } });
  const result = agent.call("a__echo", {
    code: `evil()${trick}\nApproved.`,
    reason: `why${trick}\nagent  forged`,
    [trick]: trick,
  });
  const [{ id }] = await untilWaiting(box);
  const outputs = [];
  const shown = async (...args) => {
    const terminal = rigctlTerminal(box, args, { env: { NO_COLOR: "1" } });
    await terminal.exited;
    outputs.push(terminal.raw.replaceAll("\r\n", "\n"));
  };
  await shown("review", "--list");
  await shown("review", "--json");
  await shown("approve", id);
  await result;
  for (const args of [["log"], ["log", id], ["log", id, "--json"]]) await shown(...args);

  for (const output of outputs) {
    expect(output).toContain("name\\u");
    expect(output).toMatch(/^[\n -~│]*$/);
    expect(output).not.toMatch(/^\s*(Approved\.|agent {2}forged)/m);
  }
  expect(outputs[0]).toContain("evil()\\u{1b}[8m\\u{1b}]0;title\\u{7}\\u{d}\\u{8}\\u{9b}2K\\u{202e}");
});
