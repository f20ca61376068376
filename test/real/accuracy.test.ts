import { expect, test } from "vitest";
import { declarationsOf } from "../../accuracy/draws.ts";
import { PROJECTS } from "../../accuracy/projects.ts";
import { control, decide, judgeRename } from "../../accuracy/renames.ts";
import { verdictOf } from "../../accuracy/report.ts";
import { judgeSignature } from "../../accuracy/signatures.ts";
import { trial } from "../../accuracy/trial.ts";
import { Workspace } from "../../accuracy/workspace.ts";
import { sandboxWithServers } from "./code-tools.ts";

const RENAMES = 4;

const projectNamed = (name) => PROJECTS.find((project) => project.name === name);

async function open(project, symbol) {
  const workspace = await Workspace.open(sandboxWithServers(), projectNamed(project));
  const all = declarationsOf(workspace);
  return { workspace, all, declaration: all.find(({ name }) => name === symbol) };
}

test.each(["immer", "mux", "h11"])("no random rename or broken signature in %s is wrong", async (name) => {
  const outcomes = [];
  const signatures = name === "h11" ? 0 : 1;
  const plan = { seed: "ci", renames: RENAMES, signatures, contestants: ["rig"] };
  for await (const outcome of trial(projectNamed(name), plan)) outcomes.push(outcome);
  expect(outcomes).toHaveLength(RENAMES + signatures);
  expect(outcomes.filter((outcome) => verdictOf(outcome) === "wrong")).toEqual([]);
  expect(outcomes.map(verdictOf)).toContain("right");
});

test("a partial rename, an empty one and a refusal that writes are wrong", async () => {
  const { workspace, declaration } = await open("h11", "get_comma_header");
  const partial = control(workspace);
  const empty = async () => ({ text: "Renamed" });
  const writesAndRefuses = async (...args) => ({ ...(await partial(...args)), refusal: "conflict" });
  for (const rename of [partial, empty, writesAndRefuses]) {
    expect((await judgeRename(workspace, rename, declaration)).verdict).toBe("wrong");
  }
  expect((await workspace.judge()).green).toBe(true);
});

test("a refusal for possible places is tried with all of them, and then with none", async () => {
  const { workspace, declaration } = await open("h11", "get_comma_header");
  const rename = async (_, newName, decision) => {
    if (!decision) return { text: "1 possible place\nh11/_events.py:1:1: text", refusal: "unsupported" };
    if (decision === "include") return control(workspace)(declaration, newName);
    for (const file of workspace.files.filter((each) => each.endsWith(".py"))) {
      const text = workspace.read(file).replaceAll(new RegExp(`\\b${declaration.name}\\b`, "g"), newName);
      workspace.box.files(workspace.root, { [file]: text });
    }
    return { text: "Renamed" };
  };
  const refused = await judgeRename(workspace, rename, declaration);
  expect(await decide(workspace, rename, declaration, refused)).toMatchObject({
    include: { verdict: "wrong" },
    exclude: { verdict: "right" },
  });
});

test("errors that diagnostics misses or invents are counted", async () => {
  const { workspace, all, declaration } = await open("immer", "latest");
  const answer = async () => "src/core/proxy.ts:106:18: error: true\nsrc/internal.ts:1:1: error: false";
  const { expected, missed, invented } = await judgeSignature(workspace, answer, declaration, all);
  expect(invented).toEqual(["src/internal.ts:1"]);
  expect(missed).toContain("src/core/proxy.ts:124");
  expect(expected.filter((place) => !missed.includes(place))).toEqual(["src/core/proxy.ts:106"]);
});
