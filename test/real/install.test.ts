import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { TestAgent } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { ROOT } from "../support/package.ts";

const PROJECT = {
  "tsconfig.json": "{}",
  "src/greet.ts": "export function greet(name: string) {\n  return name;\n}\n",
  "src/main.ts": 'import { greet } from "./greet";\n// greet is not meant here\ngreet("you");\n',
};

// npm keeps the real home, where its registry settings and its cache are.
const npm = (cwd, ...args) =>
  execFileSync("npm", [...args, "--silent"], { cwd, encoding: "utf8" })
    .trim()
    .split("\n")
    .at(-1);

test.each([
  ["npm pack's tarball", (box) => npm(ROOT, "pack", "--ignore-scripts", "--pack-destination", box.root)],
  ["a git URL", (box) => npm(box.root, "pack", `git+file://${ROOT}`)],
])("installed from %s, rig answers with nothing else set up", async (_source, pack) => {
  const box = sandbox();
  npm(box.root, "install", "--global", "--prefix", join(box.root, "prefix"), `./${pack(box)}`);
  box.env.PATH = `${join(box.root, "prefix", "bin")}:${box.env.PATH}`;
  const cwd = box.repository("shop", PROJECT);

  const { stdout, stderr } = await box.run("rigctl", ["call", "find_references", "symbol=greet"], { cwd });
  expect(stdout.match(/^src\/\S+/gm), stderr).toEqual(["src/greet.ts:1:17:", "src/main.ts:1:10:", "src/main.ts:3:1:"]);
  const agent = await new TestAgent(box.spawn("rig-mcp", [], { cwd })).initialize();
  expect(await agent.text("find_definition", { symbol: "greet" })).toContain("src/greet.ts:1:17:");
  expect((await box.run("rigd", ["--version"])).stdout).toBe(`${agent.server.serverInfo.version}\n`);
});
