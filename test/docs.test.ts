import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { createProgram } from "../src/cli/program.ts";
import { ERROR_CODES } from "../src/common/errors.ts";
import { ROOT } from "./support/package.ts";

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const pagesIn = (folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith(".md"))
    .map((name) => join(folder, name));
const anchors = (page) =>
  [...read(page).matchAll(/^#+ (.+)/gm)].map(([, title]) =>
    title
      .toLowerCase()
      .replace(/[^\w -]/g, "")
      .replaceAll(" ", "-"),
  );

test("every error code has its heading", () => {
  expect([...read("docs/errors.md").matchAll(/^### (.+)/gm)].map(([, code]) => code)).toEqual([...ERROR_CODES]);
});

test("the README lists every page, and every link leads somewhere", () => {
  expect(pagesIn("docs").filter((page) => !read("README.md").includes(`(${page})`))).toEqual([]);
  const broken = [...pagesIn("."), ...pagesIn("docs")].flatMap((page) =>
    [...read(page).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]+))?\)/g)].flatMap(([link, path, anchor]) => {
      const target = path ? join(dirname(page), path) : page;
      return existsSync(join(ROOT, target)) && (!anchor || anchors(target).includes(anchor)) ? [] : `${page}: ${link}`;
    }),
  );
  expect(broken).toEqual([]);
});

test("every source path that a page names exists", () => {
  const missing = ["CONTRIBUTING.md", ...pagesIn("docs")].flatMap((page) =>
    [...read(page).matchAll(/(?:`|npx \w+ (?:run )?)(\w[\w-]*\/[\w./-]*)`/g)]
      .map(([, path]) => path)
      .filter((path) => /^(src|test|scripts|daemon|common|code-tools)\/|\.tsx?$/.test(path))
      .filter((path) => !existsSync(join(ROOT, path)) && !existsSync(join(ROOT, "src", path)))
      .map((path) => `${page}: ${path}`),
  );
  expect(missing).toEqual([]);
});

test("every command's help has an example", () => {
  const all = (command) => [
    command,
    ...command
      .createHelp()
      .visibleCommands(command)
      .filter((each) => each.parent)
      .flatMap(all),
  ];
  const lacking = all(createProgram()).filter((command) => {
    let help = "";
    command.configureOutput({ writeOut: (text) => (help += text) }).outputHelp();
    return !/^Examples?:\n +\S/m.test(help);
  });
  expect(lacking.map((command) => command.name())).toEqual([]);
});
