import { describe, expect, test } from "vitest";
import { kill } from "../support/processes.ts";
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

describe("when the shown call is cancelled", () => {
  async function twoWaiting(env?) {
    const { box, server, agent } = await withEndpoint();
    const first = agent.send("tools/call", { name: "a__echo", arguments: { code: "first" } });
    const second = agent.text("a__echo", { code: "second" }).catch(() => {});
    await untilWaiting(box, 2);
    const terminal = rigctlTerminal(box, ["review"], { env: env?.(box) });
    const cancel = () => agent.notify("notifications/cancelled", { requestId: first.id });
    return { box, server, terminal, second, cancel };
  }

  test("the rest of a rejection does not land on the next call", async () => {
    const { server, terminal, cancel } = await twoWaiting();
    await terminal.answer(PROMPT, "r");
    await terminal.untilShown("Message for the agent");
    terminal.type("use plan ");
    cancel();
    await terminal.untilShown("no longer waits");
    await terminal.answer("use plan ", "a");
    await terminal.untilShown("Nothing was sent");
    await terminal.answer(PROMPT, "a");
    await terminal.untilShown("Nothing was sent");
    expect(terminal.text).not.toContain("second");
    expect(server.calls("echo")).toEqual([]);
  });

  test("an edit under way does not land on the next call", async () => {
    const { box, terminal, second, cancel } = await twoWaiting((box) =>
      editor(box, () => {
        console.log("editing");
        while (!require("node:fs").existsSync("saved"));
        return "edited";
      }),
    );
    await terminal.answer(PROMPT, "e");
    await terminal.untilShown("editing");
    cancel();
    await untilWaiting(box, 1);
    box.files(".", { saved: "" });
    await terminal.untilShown("no longer waits");
    await terminal.answer(PROMPT, "s");
    await terminal.untilShown("second");
    await terminal.answer(PROMPT, "a");
    expect(await second).toBe('server {"code":"second"}');
  });
});

test.each([
  ["restarts", "has gone", (box) => box.rigctl(["restart"]), () => {}],
  ["is killed", "has gone", (box) => box.killDaemon(), () => {}],
  ["hangs", "does not answer", (_box, pid) => kill(pid, "SIGSTOP"), (pid) => kill(pid, "SIGCONT")],
])("says so when the daemon %s, and keeps the user's edit", async (_name, notice, interrupt, mend) => {
  const { box, server, agent } = await withEndpoint();
  const result = agent.text("a__echo", { code: "first" });
  const terminal = rigctlTerminal(box, ["review"], { env: editor(box, () => "edited") });
  await terminal.answer(PROMPT, "e");
  await terminal.untilShown(PROMPT);
  const [pid] = box.daemonPids();
  await interrupt(box, pid);
  await terminal.untilShown(`rig's daemon ${notice}`);
  mend(pid);
  await terminal.untilShown("waits for your answer again");
  await terminal.answer(PROMPT, "a");
  expect(await result).toContain("The user edited");
  expect(server.calls("echo")).toMatchObject([{ input: { code: "edited" } }]);
});

test("says so when the shown call's IDE has closed its project", async () => {
  const { box, agent, ide, shop } = await withIde();
  agent.call(EXECUTE, script("once()")).catch(() => {});
  const terminal = rigctlTerminal(box, ["review"]);
  await terminal.untilShown(PROMPT);
  await ide.close(shop);
  await terminal.untilShown("has quit, or has closed the project");
  expect(await untilWaiting(box)).toMatchObject([{ backendGone: true }]);
});

test("an edit leaves Persian text, joined emoji and mixed line ends as they were", async () => {
  const { box, server, agent } = await withEndpoint();
  const code = '\ufeffsay("می\u200cخواهم")\r\nsay("👩\u200d💻")\nold()\r\n';
  const result = agent.text("a__echo", { code });
  const env = editor(box, (text) => text.replace("old", "new").replaceAll("\r", ""));
  const terminal = rigctlTerminal(box, ["review"], { env });
  for (const key of ["e", "a"]) await terminal.answer(PROMPT, key);
  await result;
  expect(server.calls("echo")).toMatchObject([{ input: { code: code.replace("old", "new") } }]);
});

test.each([
  [
    "right-to-left text apart from the tokens that it would reorder",
    { code: 'transfer("א", 100, 200, "ב ג")' },
    '1 │ transfer("‹rtl 1›", 100, 200, "‹rtl 2›")\n    ┆ ‹rtl 1› א\n    ┆ ‹rtl 2› ב ג',
  ],
  ["a reason's lines as lines", { reason: "one\r\ntwo" }, "  reason   one\n         │ two"],
])("shows %s", async (_name, input, shown) => {
  const { box, agent } = await withEndpoint();
  agent.call("a__echo", input).catch(() => {});
  await untilWaiting(box);
  expect((await box.rigctl(["review", "--list"])).stdout).toContain(shown);
});

test("`hour` runs the user's edit, and allows that tool in that project only", async () => {
  const { box, agent, ran } = await withIde();
  const results = [];
  for (const input of [script("first()"), script("second()"), script("other()", { project_name: "blog" })]) {
    await untilWaiting(box, results.push(agent.text(EXECUTE, input).catch(() => {})));
  }
  const terminal = rigctlTerminal(box, ["review"], { env: editor(box, () => "edited()") });
  for (const key of ["e", "h"]) await terminal.answer(PROMPT, key);
  await Promise.all(results.slice(0, 2));
  expect(ran().sort()).toEqual(["edited()", "second()"]);
  expect(await untilWaiting(box)).toMatchObject([{ code: "other()" }]);
  await terminal.untilShown("other()");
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
