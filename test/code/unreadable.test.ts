import { chmodSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { installAs } from "../support/install.ts";
import { unprivilegedSandbox } from "../support/unprivileged.ts";
import { GREET, shop, user } from "./project.ts";

const RENAME = { symbol: "greet", new_name: "hello" };
const lockedShop = (files = {}) =>
  shop({ "a.ts": user(), "lib/b.ts": user("../greet"), ...files }, {}, unprivilegedSandbox());

test.for([
  ["a locked file", "lib/b.ts", 0o000, "lib/b.ts"],
  ["a locked tsconfig.json", "tsconfig.json", 0o000, "tsconfig.json"],
  ["a locked folder", "lib", 0o000, "lib"],
  ["a folder that can only be listed", "lib", 0o444, "lib/b.ts"],
])("%s makes answers incomplete until it can be read", async ([, path, mode, named]) => {
  const { box, root, agent, users } = await lockedShop();
  expect(await users()).toEqual(["a.ts", "lib/b.ts"]);
  chmodSync(join(root, path), mode);
  const reason = `${named} (EACCES) could not be read; make it readable, or have .gitignore ignore it.`;
  for (const [tool, input] of [
    ["find_references", { symbol: "greet", file: "greet.ts" }],
    ["call_hierarchy", { symbol: "greet", file: "greet.ts" }],
    ["find_symbol", { query: "use" }],
    ["diagnostics", { file: "." }],
  ]) {
    expect(await agent.text(tool, input), tool).toMatch(`INCOMPLETE: ${reason}\n`);
  }
  expect(await agent.text("rename_symbol", RENAME)).toMatch(`so nothing was changed. ${reason}`);
  expect(box.read(root, "greet.ts")).toBe(GREET);
  expect((await box.rigctl(["doctor"], { cwd: root })).stdout).toContain(`${named} (EACCES) in ${root} cannot be read`);
  chmodSync(join(root, path), 0o755);
  expect(await users()).toEqual(["a.ts", "lib/b.ts"]);
});

test("a file that is named, and cannot be read, is not said to be missing", async () => {
  const { root, agent } = await lockedShop();
  chmodSync(join(root, "lib"), 0);
  chmodSync(join(root, "a.ts"), 0);
  for (const file of ["a.ts", "lib/b.ts"]) {
    expect(await agent.text("outline", { file })).toMatch(`Error [invalid_file]: ${file} cannot be read (EACCES).`);
  }
});

test("what is ignored, or is no source code, may be unreadable", async () => {
  const { root, users } = await lockedShop({ ".gitignore": "data\n", "data/x.ts": "", "secret.pem": "", key: "" });
  for (const path of ["data", "secret.pem", "key"]) chmodSync(join(root, path), 0);
  expect(await users()).toEqual(["a.ts", "lib/b.ts"]);
});

test("a script that cannot be read may use any symbol", async () => {
  const { root, users } = await lockedShop({ run: "#!/usr/bin/env node\n" });
  chmodSync(join(root, "run"), 0o111);
  expect(await users()).toMatch(/^INCOMPLETE: run \(EACCES\) could not be read/);
});

test("a project that cannot be read is an error, also for doctor", async () => {
  const { box, root, agent, users } = await lockedShop();
  chmodSync(root, 0o111);
  const complaint = `The project's folder ${root} cannot be read (EACCES).`;
  expect(await agent.text("find_symbol", { query: "greet" })).toMatch(`Error [invalid_file]: ${complaint}`);
  expect(await box.rigctl(["doctor"], { cwd: root })).toMatchObject({
    code: 1,
    stdout: expect.stringContaining(complaint),
  });
  chmodSync(root, 0o755);
  expect(await users()).toEqual(["a.ts", "lib/b.ts"]);
});

test.for([
  ["back\\slash.ts", "a backslash in its path"],
  // APFS refuses such a name.
  ...(process.platform === "linux" ? [["caf\xe9.ts", "its name is not UTF-8"]] : []),
])("a user whose name no server takes is owned up to: %s", async ([name, cause]) => {
  const { root, users } = await shop();
  writeFileSync(Buffer.from(join(root, name), "latin1"), user());
  expect(await users()).toMatch(new RegExp(`^INCOMPLETE: \\S+ \\(${cause}\\) could not be read`));
});

test("a file over the size limit makes an answer incomplete only if it spells the name", async () => {
  const { box, root, users } = await shop({ "a.ts": user() });
  const filler = "// filler\n".repeat(1_700_000);
  box.files(root, { "data.js": filler });
  expect(await users()).toEqual(["a.ts"]);
  box.files(root, { "data.js": filler + user() });
  expect(await users()).toMatch(/^INCOMPLETE: data\.js \(too large\) could not be read/);
});

test("a daemon whose install has been removed says so, and how to mend it", async () => {
  const box = sandbox();
  const install = installAs(box, "0.1.0");
  await box.agent({ install });
  const { agent } = await shop({}, {}, box);
  rmSync(install, { recursive: true });
  const outline = () => agent.text("outline", { file: "greet.ts" });
  expect(await outline()).toMatch(/daemon runs from .* which has been removed.*rigctl restart/s);
  expect((await box.rigctlJson(["status"])).problems).toMatchObject([{ code: "install_removed" }]);
  await box.rigctl(["restart"]);
  expect(await outline()).toMatch(/^1 symbol/);
});
