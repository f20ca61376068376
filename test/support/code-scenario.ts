import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { ROOT } from "./package.ts";

export { CODE_PROJECTS } from "./code-projects.ts";

/** The `path:line:column: source` lines of an answer. */
export function locationsIn(answer) {
  return [...answer.matchAll(/^(\S+):(\d+):(\d+): (.*)$/gm)].map(([, file, line, column, source]) => ({
    file,
    line: Number(line),
    column: Number(column),
    source,
  }));
}

/** Makes one of CODE_PROJECTS a repository in the sandbox, and returns its path. */
export function createCodeProject(box, project, folder = "shop") {
  return box.repository(folder, typeof project.files === "function" ? project.files(box.path(folder)) : project.files);
}

/**
 * What every backend must get right, in a project from `createCodeProject`. It never waits or asks twice: the
 * first question comes at once, and so does each one after a change. `answeredBy` matches an answer's last line.
 * `without` names the tools that this backend lacks.
 */
export async function runCodeScenario({ box, agent, root, project, answeredBy, without = [] }) {
  const ask = async (tool, input = {}, by = answeredBy) => {
    const answer = await agent.text(tool, input);
    expect(answer).not.toMatch(/^(Error|INCOMPLETE)/);
    expect(answer.split("\n").at(-1)).toMatch(by);
    return answer;
  };
  const lineOf = (file, line) => box.read(root, file).split("\n")[line - 1];
  const expectUses = async (name, files) => {
    const answer = await ask("find_references", { symbol: name });
    const found = locationsIn(answer);
    expect(
      found.map(({ file }) => file),
      answer,
    ).toEqual(files.toSorted());
    // Every place is the name itself, also behind the emoji, and never the comment or the string.
    for (const { file, line, column } of found) {
      expect(lineOf(file, line).slice(column - 1), answer).toMatch(new RegExp(`^${name}\\b(?!"| is only)`));
    }
    return found;
  };
  const restore = () => box.git(root, "checkout", "--", ".");
  const markedLine = (text, mark) => text.split("\n").findIndex((line) => line.includes(mark)) + 1;

  const uses = await expectUses("greet", project.uses);
  const emoji = uses.find(({ source }) => source.includes("😀"));
  const definitions = locationsIn(
    await ask("find_definition", { symbol: "greet", file: emoji.file, line: emoji.line }),
  );
  expect(definitions.map(({ file }) => file)).toEqual([project.definition]);
  expect(locationsIn(await ask("find_definition", { symbol: "greet" }))).toEqual(definitions);
  expect(await ask("describe_symbol", { symbol: "greet" })).toContain("Says hello.");
  expect(await ask("outline", { file: project.definition })).toMatch(/^ *\d+-\d+: (function|method) greet/m);
  expect(await ask("find_symbol", { query: "squa" })).toMatch(/\[(class|struct) (\w+\.)?Square\]/);
  expect(await ask("call_hierarchy", { symbol: "greet" })).toMatch(/😀.*\[in run\b/);
  expect(locationsIn(await ask("find_definition", { symbol: "Square.area" }))).toHaveLength(1);
  if (!without.includes("find_implementations")) {
    expect(await ask("find_implementations", { symbol: "Shape" })).toMatch(/^1 implementation of Shape\n.*Square/);
  }

  const { added } = project;
  box.files(root, { [added.file]: added.text, ...added.with });
  await expectUses("greet", [...project.uses, ...Array(added.uses).fill(added.file)]);
  box.files(root, { [added.file]: `\n\n${added.text}` });
  await expectUses("greet", [...project.uses, ...Array(added.uses).fill(added.file)]);
  rmSync(join(root, added.file));
  restore();
  await expectUses("greet", project.uses);

  const [brokenFile, brokenText] = project.broken;
  box.files(root, { [brokenFile]: brokenText });
  // Only a language server can tell what is new since the last commit.
  for (const answer of [
    await ask("diagnostics", { file: brokenFile }),
    await ask("diagnostics", {}, /^Answered by headless/),
  ]) {
    const errors = locationsIn(answer).filter(({ source }) => source.startsWith("error"));
    expect(errors[0], answer).toMatchObject({ file: brokenFile, line: markedLine(brokenText, "PLANTED") });
  }
  restore();
  expect(await ask("diagnostics", { file: brokenFile })).toMatch(/^0 errors/);

  if (project.messy && !without.includes("format_file")) {
    const [file, text, formatted] = project.messy;
    box.files(root, { [file]: text });
    await ask("format_file", { file });
    expect(box.read(root, file)).toContain(formatted);
    restore();
  }

  if (project.fixable && !without.includes("apply_code_action")) {
    const [file, text, wanted, result] = project.fixable;
    box.files(root, { [file]: text });
    const place = { file, line: markedLine(text, "MEND") };
    const listed = await ask("list_code_actions", place);
    const title = listed.split("\n").find((line) => wanted.test(line));
    expect(title, listed).toBeDefined();
    await ask("apply_code_action", { ...place, title });
    expect(box.read(root, file)).toMatch(result);
    restore();
  }

  // Asked at a use, where TypeScript by itself would only give the import an alias.
  const rename = { symbol: "greet", file: emoji.file, line: emoji.line, new_name: "welcome" };
  await ask("rename_symbol", { ...rename, dry_run: true });
  expect(box.git(root, "diff")).toBe("");
  const renamed = await ask("rename_symbol", rename);
  expect(renamed).toContain(`+${lineOf(emoji.file, emoji.line)}`);
  expect(renamed).toMatch(/^Checked: .* finds no new error in \d+ files?\.$/m);
  expect(lineOf(emoji.file, emoji.line)).toMatch(/"😀😀 greet".*welcome\("a"\)/);
  await expectUses("welcome", project.uses);
  const [command, ...args] = project.compile;
  const built = await box.run(command === "tsc" ? join(ROOT, "node_modules/typescript/bin/tsc") : command, args, {
    cwd: root,
  });
  expect(built.code, built.stdout + built.stderr).toBe(0);
}
