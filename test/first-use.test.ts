import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { user } from "./setup/user.ts";
import { ROOT } from "./support/package.ts";
import { rigctlTerminal, type Terminal } from "./support/pty.ts";

const PAGE = readFileSync(join(ROOT, "docs/first-use.md"), "utf8");
const cwd = "shop";
/** Setup must leave the machine's own IDEs alone. */
const NO_IDES = { ides: { onlyPaths: true } };

/** Without what differs from run to run. */
const steady = (text) =>
  text
    .replace(/\d{4}-\d\d-\d\d \d\d:\d\d:\d\d/g, "TIME")
    .replace(/(call|TIME) +[0-9a-z]{7,}\b/g, "$1 ID")
    .replace(/ [\d.]+m?s(?= +ok$)/gm, " TOOK")
    .replace(/^TIME .*/gm, (row) => row.replace(/ +/g, " "))
    .replace(/ +$/gm, "")
    .trim();

test("the walk through a first use shows what rig really prints", async () => {
  const box = user({ agents: ["claude"] });
  box.configure(NO_IDES);
  const shown = (terminal) => steady(terminal.text.replaceAll(box.home, "/home/me"));
  const blocks = [...PAGE.matchAll(/^```(\w+)\n(.*)\n([^`]*(?:`(?!``)[^`]*)*)^```$/gm)];
  expect(blocks.length).toBe(PAGE.match(/^```$/gm).length);
  let isCommitted = false;
  let waiting: Terminal;

  for (const [, language, first, rest] of blocks) {
    if (first === "// ~/.rig/config.json") {
      box.configure({ ...NO_IDES, ...JSON.parse(rest) });
      // A reader is slower than the daemon's reload; this test is not.
      await box.rigctl(["restart"]);
    } else if (first.startsWith("// ~/")) {
      box.files("", { [first.slice("// ~/".length)]: rest });
    } else if (language === "text") {
      expect(await waiting.exited).toBe(0);
      // On a terminal, the answer replaces the line of progress.
      expect(shown(waiting).replace(/Waiting for .*?\(rigctl review\)/g, "")).toBe(steady(`${first}\n${rest}`));
    } else {
      expect(first).toMatch(/^\$ rigctl /);
      if (!isCommitted) box.repository(cwd);
      isCommitted = true;
      const terminal = rigctlTerminal(box, first.split(" ").slice(2), { cwd });
      if (rest.startsWith("Waiting for")) {
        waiting = terminal;
        await terminal.untilShown("(rigctl review)");
      } else if (first === "$ rigctl review") {
        await terminal.answer("[q]uit: ", "a");
        await terminal.untilShown("Ctrl+C ends this.");
      } else {
        expect(await terminal.exited, first).toBe(0);
      }
      expect(shown(terminal), first).toBe(steady(rest));
    }
  }
});
