import { appendFileSync, existsSync, readdirSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { namesIn } from "../../src/daemon/system/foreign-files.ts";
import { GREET, shop, user } from "../code/project.ts";
import { until } from "../support/until.ts";
import { FULL, SEED, seeded, TIMEOUT } from "./support.ts";

const RENAMES = FULL ? 500 : 50;
const USERS = Array.from({ length: 100 }, (_, index) => `src/${index % 5}/user${index}.ts`);
const MAIN = { "greet.ts": GREET, ...Object.fromEntries(USERS.map((file) => [file, user("../../greet")])) };
/** The other branch differs in every other file. */
const OTHER = {
  ...MAIN,
  ...Object.fromEntries(USERS.filter((_, at) => at % 2).map((file) => [file, `// other\n${MAIN[file]}`])),
};
const LINE = "// another writer's line\n";

const renamed = (files) =>
  Object.fromEntries(Object.entries(files).map(([file, text]) => [file, text?.replace(/(?<!\/)greet/g, "hello")]));

test(
  `${RENAMES} renames meet other writers at random moments, and nothing is lost (seed ${SEED})`,
  TIMEOUT,
  async () => {
    const { box, root, agent } = await shop(MAIN);
    box.git(root, "checkout", "-qb", "other");
    box.files(root, OTHER);
    box.git(root, "commit", "-qam", "other");
    const succeeds = (...args) => {
      try {
        return box.git(root, ...args) !== undefined;
      } catch (error) {
        // git refuses to overwrite a finished edit, and to begin during one.
        expect(error.stderr + error.stdout).toMatch(/would be overwritten|index\.lock|could not write index|^$/);
        return false;
      }
    };
    const onDisk = () => {
      const names = readdirSync(root, { recursive: true }).filter(
        (name) => !/^(\.git\b|tsconfig|src(\/\d)?$)/.test(name),
      );
      return Object.fromEntries(names.map((name) => [name, box.read(root, name)]));
    };
    /** Each acts, and gives what the files would be without the rename. */
    const WRITERS = {
      append(file) {
        appendFileSync(join(root, file), LINE);
        return { ...MAIN, [file]: MAIN[file] + LINE };
      },
      save(file) {
        writeFileSync(box.path("saved"), LINE);
        renameSync(box.path("saved"), join(root, file));
        return { ...MAIN, [file]: LINE };
      },
      delete(file) {
        rmSync(join(root, file));
        return { ...MAIN, [file]: undefined };
      },
      checkout: () => (succeeds("checkout", "-q", "other") ? OTHER : MAIN),
      stash(file) {
        succeeds("stash", "-q", "-u");
        return { ...MAIN, [file]: MAIN[file] + LINE };
      },
    };
    const random = seeded();
    const tally = {};
    let usualMs = 100;
    for (let round = 0; round < RENAMES; round++) {
      const kind = Object.keys(WRITERS)[round % 5];
      const file = USERS[random(USERS.length)];
      box.git(root, "checkout", "-qf", "main");
      if (kind === "stash") appendFileSync(join(root, file), LINE);
      await agent.text("find_references", { symbol: "greet" });
      const began = performance.now();
      const answering = agent.text("rename_symbol", { symbol: "greet", new_name: "hello" });
      const took = answering.then(() => performance.now() - began);
      // The files change in a small part of the call, so half of the moments are drawn from there.
      if (random(2)) await sleep((usualMs * random(110)) / 100);
      else {
        const isWriting = () => namesIn(box.path(".rig/edits")).some((name) => !/staging|^\./.test(name));
        while (!isWriting() && performance.now() - began < 5000);
        for (const end = performance.now() + random(15_000) / 1000; performance.now() < end; );
      }
      const without = WRITERS[kind](file);
      const answer = await answering;
      const isRenamed = answer.startsWith("Renamed");
      if (isRenamed && kind === "append") usualMs = await took;
      await until("the edit is cleared away", () => namesIn(box.path(".rig/edits")).length === 0);
      const when = `round ${round}, ${kind} of ${file}: ${answer.slice(0, 300)}`;
      if (!isRenamed)
        expect(answer, when).toMatch(/^Error \[(conflict|not_found|ambiguous_symbol|backend_error|unsupported)\]/);
      if (kind === "stash" && box.git(root, "stash", "list")) {
        // A rename that came after the stash is in the work tree, and one that came before it is in the stash.
        const left = onDisk();
        box.git(root, "checkout", "-qf", "main");
        box.git(root, "stash", "pop", "-q");
        const whole = [
          [renamed(MAIN), without],
          [MAIN, renamed(without)],
        ];
        expect(isRenamed ? whole : [[MAIN, without]], when).toContainEqual([left, onDisk()]);
      } else expect(onDisk(), when).toEqual(isRenamed ? renamed(without) : without);
      const outcome = `${kind}: ${isRenamed ? "renamed" : /being written/.test(answer) ? "undone" : "refused"}`;
      tally[outcome] = (tally[outcome] ?? 0) + 1;
    }
    console.info(Object.fromEntries(Object.entries(tally).sort()));
    expect(Object.keys(tally).join()).toMatch(/undone/);
    expect(Object.keys(tally).join()).toMatch(/renamed/);
    expect(existsSync(box.path(".rig/rescued"))).toBe(false);
  },
);

test(`a worktree that is removed during a rename goes, and stays gone (seed ${SEED})`, TIMEOUT, async () => {
  const { box, root, agent } = await shop(MAIN);
  const random = seeded(1);
  for (let round = 0; round < (FULL ? 40 : 6); round++) {
    const worktree = box.worktree(root, `worktree${round}`);
    await agent.text("find_references", { symbol: "greet", project_name: worktree });
    let answer = "";
    const answering = agent.text("rename_symbol", { symbol: "greet", new_name: "hello", project_name: worktree });
    answering.then((text) => {
      answer = text;
    });
    while (!answer && namesIn(box.path(".rig/edits")).length === 0) await sleep(1);
    await sleep(random(30));
    box.git(root, "worktree", "remove", "--force", worktree);
    expect(await answering).toMatch(/^Renamed|^Error \[conflict\]/);
    await until("the edit is cleared away", () => namesIn(box.path(".rig/edits")).length === 0);
    expect(existsSync(worktree)).toBe(false);
  }
});
