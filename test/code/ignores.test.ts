import { rmSync } from "node:fs";
import { basename } from "node:path";
import { expect, test } from "vitest";
import { untilOpen } from "../remote/support.ts";
import { sandbox } from "../support/fixture.ts";
import { startIde } from "../support/jetbrains.ts";
import { GREET, shop, TSCONFIG, user } from "./project.ts";

const USERS = { "a.ts": user(), "scratch/b.ts": user("../greet") };
const PROJECT = { "tsconfig.json": '{ "files": ["a.ts"] }', "greet.ts": GREET, "a.ts": user() };

async function symbolsIn(box, root) {
  const agent = await box.agent({ cwd: root });
  return async () => {
    const answer = await agent.text("find_symbol", { query: "used", project_name: `${root}:headless` });
    return [...answer.matchAll(/^(.+?):\d+:\d+: /gm)].map(([, file]) => file);
  };
}

/** A folder inside a repository is a project only if an IDE has it open. */
async function foundInOpenProject(box, root) {
  await startIde(box, { projects: [root] });
  await untilOpen(await box.agent(), basename(root));
  return (await symbolsIn(box, root))();
}

test.for([
  ["git's default file", { ".config/git/ignore": "scratch/\n" }],
  ["core.excludesFile", { ".gitconfig": "[core]\nexcludesFile = ~/mine\n", mine: "\uFEFF/scratch\r\n" }],
])("the user's own ignore rules in %s hold from the moment that they are written", async ([, files]) => {
  const box = sandbox();
  const root = box.files(box.repository("shop", PROJECT), USERS);
  const found = await symbolsIn(box, root);
  expect(await found()).toEqual(["a.ts", "scratch/b.ts"]);
  box.files(".", files);
  expect(await found()).toEqual(["a.ts"]);
  rmSync(box.path(Object.keys(files).at(-1)));
  expect(await found()).toEqual(["a.ts", "scratch/b.ts"]);
});

test("a file that git tracks is searched although the user's rules ignore it", async () => {
  const { box, users } = await shop(USERS);
  box.files(".", { ".config/git/ignore": "scratch/\n" });
  expect(await users()).toEqual(["a.ts", "scratch/b.ts"]);
});

test("a worktree has the repository's info/exclude", async () => {
  const box = sandbox();
  box.repository("shop", PROJECT);
  const found = await symbolsIn(box, box.files(box.worktree("shop", "fix"), USERS));
  expect(await found()).toEqual(["a.ts", "scratch/b.ts"]);
  box.files("shop", { ".git/info/exclude": "scratch\n" });
  expect(await found()).toEqual(["a.ts"]);
});

test("a project inside a repository has the rules of the folders above it", async () => {
  const box = sandbox();
  box.repository("mono", { ".gitignore": "scratch/\n" });
  const root = box.files("mono/shop", { ...PROJECT, ...USERS });
  expect(await foundInOpenProject(box, root)).toEqual(["a.ts"]);
});

test("rules above a project that ignore the project itself hide nothing in it", async () => {
  const box = sandbox();
  box.files(box.repository("dotfiles"), { ".gitignore": "*\n" });
  const root = box.files("dotfiles/shop", { ...PROJECT, ...USERS, "tsconfig.json": TSCONFIG });
  expect(await foundInOpenProject(box, root)).toEqual(["a.ts", "scratch/b.ts"]);
});

test("a project's exception overrules the user's rule for all that is in the folder", async () => {
  const { box, users } = await shop({ ".gitignore": "!build/\n", "build/deep/b.ts": user("../../greet") });
  box.files(".", { ".config/git/ignore": "build/\n" });
  expect(await users()).toEqual(["build/deep/b.ts"]);
});

test("a nested clone keeps what it tracks, whatever the rules around it say", async () => {
  const { box, users } = await shop({ ".gitignore": "lib/\n" });
  box.repository("shop/sub", { "local/b.ts": user("../../greet"), "lib/c.ts": user("../../greet") });
  box.files(".", { ".config/git/ignore": "local/\n" });
  expect(await users()).toEqual(["sub/lib/c.ts", "sub/local/b.ts"]);
});

test("dotfiles that are kept in git by a list of exceptions hide no project under the home folder", async () => {
  const box = sandbox();
  box.git(box.files(".", { ".gitignore": "*\n!*/\n!.bashrc\n" }), "init", "-q");
  const root = box.files("code/shop", { ...PROJECT, ...USERS });
  expect(await (await symbolsIn(box, root))()).toEqual(["a.ts", "scratch/b.ts"]);
});
