import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { ROOT } from "../support/package.ts";

/** A clone of the last commit. npm keeps the real home, where its registry settings and its cache are. */
function freshClone() {
  const cwd = join(sandbox().root, "clone");
  execFileSync("git", ["clone", "--quiet", ROOT, cwd]);
  // The npm that runs this test has put this checkout's own tools on the PATH.
  const folders = process.env.PATH.split(":").filter((folder) => !folder.includes("node_modules/.bin"));
  const env = { ...process.env, PATH: folders.join(":") };
  const npm = (line) => {
    const { status, stdout, stderr } = spawnSync("npm", line.split(" "), { cwd, env, encoding: "utf8" });
    expect(status, stdout + stderr).toBe(0);
  };
  return { cwd, npm };
}

test.each([
  "test -- test/spine/jobs.test.ts",
  ...["demo", "lint", "format", "typecheck", "generate", "docs"].map((script) => `run ${script}`),
])("`npm %s` works as the first command in a clone", (line) => {
  freshClone().npm(line);
});

test("dependencies that are there are not installed again", () => {
  const { cwd, npm } = freshClone();
  const witness = join(cwd, "node_modules", "witness");
  npm("ci");
  writeFileSync(witness, "");
  npm("test -- test/docs.test.ts");
  expect(existsSync(witness)).toBe(true);
});
