import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { ERROR_CODES } from "../../src/common/errors.ts";
import { sandbox } from "../support/fixture.ts";
import { ROOT } from "../support/package.ts";

const skill = readFileSync(`${ROOT}/skill/rig/SKILL.md`, "utf8");
const found = (pattern) => [...skill.matchAll(pattern)].map(([, word]) => word);

test("the front matter is plain YAML within the format's limit", () => {
  const [, description] = /^---\nname: rig\ndescription: (.{1,1024})\n---\n/.exec(skill);
  expect(description).not.toMatch(/: | #/);
});

test("the skill names only tools, arguments and errors that exist, and its commands work", async () => {
  const box = sandbox();
  const cwd = box.repository("shop", { "config.ts": "export const parseConfig = () => 1;\nparseConfig();\n" });
  const { tools } = await box.rigctlJson(["tools"]);
  const known = tools.flatMap(({ name, inputSchema }) => [name, ...Object.keys(inputSchema.properties)]);
  expect(known).toEqual(expect.arrayContaining(found(/`([a-z]+_[a-z_]+)`/g)));
  expect(ERROR_CODES).toEqual(expect.arrayContaining(found(/Error \[(\w+)\]/g)));

  const commands = found(/^rigctl (.*)$/gm);
  expect(commands).toHaveLength(5);
  for (const line of commands) expect(await box.rigctl(line.split(" "), { cwd }), line).toMatchObject({ code: 0 });
});
