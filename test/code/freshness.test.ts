import {
  closeSync,
  openSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { kill } from "../support/processes.ts";
import { shop, user } from "./project.ts";

describe.for([
  ["watched", {}],
  ["with no watch to spare", { maxWatchedFolders: 0 }],
])("%s", ([, config]) => {
  test("any run of writes, moves and deletions is seen by the very next call", async () => {
    const { box, root, users } = await shop({}, { config });
    const folder = fc.constantFrom("a", "b", "c");
    const step = fc.tuple(
      fc.constantFrom("use", "use", "blank", "remove", "move", "replace"),
      folder,
      folder,
      fc.constantFrom("x", "y"),
    );
    const expected = new Set();
    const drop = (from) => {
      rmSync(join(root, from), { recursive: true, force: true });
      for (const file of expected) if (file.startsWith(from)) expected.delete(file);
    };
    for (const [action, from, to, name] of fc.sample(step, { seed: 5, numRuns: 80 })) {
      const file = `${from}/in/${name}.ts`;
      if (action === "remove" || action === "replace") drop(from);
      if (action === "use" || action === "replace") expected.add(file);
      if (action === "blank") expected.delete(file);
      if (action !== "remove" && action !== "move")
        box.files(root, { [file]: expected.has(file) ? user("../../greet") : "export {};\n" });
      if (action === "move" && from !== to) {
        drop(to);
        renameSync(box.files(join(root, from)), join(root, to));
        for (const each of [...expected])
          if (each.startsWith(from) && expected.delete(each)) expected.add(to + each.slice(1));
      }
      expect(await users(), `${action} ${file} ${to}`).toEqual([...expected].sort());
    }
  });

  test("a switch of branch, a write that keeps size and time, a link's target and an installed package are seen", async () => {
    const { box, root, agent, users } = await shop({ "a.ts": user(), ".gitignore": "node_modules\n" }, { config });
    box.git(root, "switch", "-qc", "other");
    box.git(root, "mv", "a.ts", "b.ts");
    box.git(root, "commit", "-qm", "move");
    expect(await users()).toEqual(["b.ts"]);
    box.git(root, "switch", "-q", "main");
    expect(await users()).toEqual(["a.ts"]);

    const { atime, mtime } = statSync(join(root, "a.ts"));
    writeFileSync(join(root, "a.ts"), user().replaceAll("greet", "other"));
    utimesSync(join(root, "a.ts"), atime, mtime);
    expect(await users()).toEqual([]);

    symlinkSync(join(box.files("elsewhere", { "real.ts": "export {};\n" }), "real.ts"), join(root, "link.ts"));
    expect(await users()).toEqual([]);
    box.files("elsewhere", { "real.ts": user(`${root}/greet`) });
    expect(await users()).toEqual(["link.ts"]);

    box.files(root, { "a.ts": 'export { one } from "numbers";\n' });
    expect(await agent.text("diagnostics", { file: "a.ts" })).toMatch(/^1 error/);
    box.files(root, { "node_modules/numbers/index.d.ts": "export const one: 1;\n" });
    expect(await agent.text("diagnostics", { file: "a.ts" })).toMatch(/^0 errors/);
  });
});

test("a write is seen although the kernel's queue of events overflowed before it", async () => {
  const { box, root, users } = await shop({ "noise/a.txt": "", "src/a.ts": "export {};\n" });
  expect(await users()).toEqual([]);
  const [daemon] = box.daemonPids();
  kill(daemon, "SIGSTOP");
  // The kernel merges equal events in a row, so two files take turns.
  const noise = ["a.txt", "b.txt"].map((name) => openSync(join(root, "noise", name), "w"));
  for (let count = 0; count < 20_000; count++) writeSync(noise[count % 2], "x");
  noise.forEach(closeSync);
  box.files(root, { "src/a.ts": user("../greet") });
  kill(daemon, "SIGCONT");
  expect(await users()).toEqual(["src/a.ts"]);
});

test("a change to .gitignore or tsconfig.json takes effect at once", async () => {
  const { box, root, agent, users } = await shop({ "loose.ts": "export const f = (x) => x;\n" });
  box.files(root, { "copy/greet.ts": box.read(root, "greet.ts") });
  expect(await users()).toMatch(/^Error \[ambiguous_symbol\]/);
  box.files(root, { ".gitignore": "\uFEFFcopy/\r\n" });
  expect(await users()).toEqual([]);
  expect(await agent.text("diagnostics", { file: "loose.ts" })).toMatch(/^1 error/);
  box.files(root, { "tsconfig.json": `{ "compilerOptions": { "strict": false } }` });
  expect(await agent.text("diagnostics", { file: "loose.ts" })).toMatch(/^0 errors/);
});

test("diagnostics sees generated code in an ignored folder change", async () => {
  const { box, root, agent } = await shop({
    ".gitignore": "dist\n",
    "a.ts": 'export { two } from "./dist/deep/api";\n',
  });
  const check = () => agent.text("diagnostics", { file: "a.ts" });
  expect(await check()).toMatch(/^1 error.*Cannot find module/s);
  box.files(root, { "dist/deep/api.d.ts": "export const one: 1;\n" });
  expect(await check()).toMatch(/^1 error.*no exported member/s);
  box.files(root, { "dist/deep/api.d.ts": "export const two: 2;\n" });
  expect(await check()).toMatch(/^0 errors/);
});
