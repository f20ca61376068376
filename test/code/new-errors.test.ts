import { renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sureAndPossible } from "../support/accounting.ts";
import { GREET, shop, TSCONFIG, user } from "./project.ts";

const OLD = "export const old: string = 1;\n";
const placesIn = (answer) => sureAndPossible(answer).sure;

test("a changed signature's callers are listed, also behind a re-export, and older errors only counted", async () => {
  const { agent, box, root } = await shop({
    "a.ts": user() + OLD,
    "barrel.ts": 'export * from "./greet";\n',
    "b.ts": user("./barrel"),
    "apart.ts": OLD,
  });
  box.files(root, { "greet.ts": GREET.replace("()", "(name: string)"), "a.ts": `\n${user()}${OLD}` });
  const answer = await agent.text("diagnostics");
  expect(answer).toMatch(/^2 errors and 0 warnings new since the last commit, in the 4 files .*\(1 older not shown/);
  expect(placesIn(answer)).toEqual(["a.ts:3", "b.ts:2"]);
  expect(await agent.text("diagnostics", { severity: "error" })).toMatch(/^2 errors new since/);
});

test.for([
  ["moved", (file) => renameSync(file, file.replace("greet", "hail"))],
  ["deleted", (file) => rmSync(file)],
])("the users of a %s file are checked", async ([, change]) => {
  const { agent, root } = await shop({ "a.ts": user() });
  change(join(root, "greet.ts"));
  expect(placesIn(await agent.text("diagnostics"))).toEqual(["a.ts:1"]);
});

test("after a change to the config, nothing is called new", async () => {
  const { agent, box, root } = await shop({ "a.ts": OLD });
  box.files(root, { "tsconfig.json": `${TSCONFIG}\n` });
  expect(await agent.text("diagnostics")).toMatch(/^1 error and 0 warnings in the 2 files .*, older ones included\n/);
});
