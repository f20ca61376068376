// What users stored must open in every later release. record-home.ts says how the recording was made.
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { parse as parseToml } from "smol-toml";
import { expect, test } from "vitest";
import { agentFrom, user } from "../setup/user.ts";
import { until } from "../support/until.ts";
import { ORIGINALS, surround } from "./surroundings.ts";

const { home, recordedAt, rigs, edited } = JSON.parse(
  readFileSync(new URL("homes/0.1.0.json", import.meta.url), "utf8"),
);

/**
 * rig's own files move to the new home, and their epoch times to now. The files that it edited keep every byte,
 * so the journals' digests and offsets are the release's own. The endpoint's and the remote's programs are missing.
 */
function oldHome() {
  const box = user();
  surround(box);
  const moved = (text) =>
    text.replaceAll(home, box.home).replace(/(?<=At":)\d{13}/g, (time) => Number(time) + Date.now() - recordedAt);
  box.files(".", { ...edited, ...Object.fromEntries(Object.entries(rigs).map(([file, text]) => [file, moved(text)])) });
  return box;
}

test("no file of a 0.1.0 home is found damaged", async () => {
  const box = oldHome();
  await box.rigctl(["start"]);
  const { problems } = await box.rigctlJson(["status"]);
  expect(problems.filter(({ code }) => !/^(endpoint|remote)_/.test(code))).toEqual([]);
  expect(readdirSync(box.path(".rig/state")).filter((name) => name.includes("damaged"))).toEqual([]);
});

test("a 0.1.0 home keeps its names, trust, allowances and pause", async () => {
  const box = oldHome();
  const { projects } = await box.rigctlJson(["projects"], { cwd: "play/shop" });
  expect(Object.fromEntries(projects.map(({ project_name, path }) => [project_name, path]))).toMatchObject({
    shop: box.path("work/shop"),
    "shop~play": box.path("play/shop"),
    "box/depot": expect.stringMatching(/depot$/),
  });
  expect(await box.rigctlJson(["trust"])).toMatchObject({ folders: [box.path("work/shop")] });
  expect((await box.rigctlJson(["allow", "--list"])).allowances).toMatchObject([
    { scope: { tool: "steroid_execute_code", project: "shop" } },
  ]);
  expect((await box.rigctlJson(["ides"])).paused).toBe(true);
});

test.each([
  ["config", () => {}],
  ["last good config", (box) => box.configure("{ broken")],
])("a 0.1.0 home's %s still gives its share, and its endpoint with the remembered tools", async (_, prepare) => {
  const box = oldHome();
  prepare(box);
  expect(await (await box.agent()).toolNames()).toContain("notes__echo");
  const [{ socket }] = (await box.rigctlJson(["share", "list"])).shares;
  await until("the share listens", () => existsSync(socket));
  const { projects } = await (await box.agent({ args: ["--socket", socket] })).json("list_projects");
  expect(projects).toMatchObject([{ project_name: "shop", path: "/workspace" }]);
});

test("a 0.1.0 home's call log is read and continued", async () => {
  const box = oldHome();
  await box.rigctl(["call", "list_projects"]);
  const { entries } = await box.rigctlJson(["log"]);
  expect(entries.map(({ tool, decision }) => `${tool} ${decision}`)).toEqual([
    ...Array(3).fill("list_projects allowed"),
    "notes__echo allowed",
    "notes__fail denied",
    "notes__reply approved",
    "list_projects allowed",
  ]);
  expect(await box.rigctlJson(["log", entries.at(-2).id])).toMatchObject({ output: "seen" });
});

async function undone(box) {
  await box.rigctlJson(["setup", "--undo", "--yes"]);
  const left = Object.keys(edited).filter((file) => existsSync(box.path(file)));
  return Object.fromEntries(left.map((file) => [file, box.read(file)]));
}

test("undoing the setup of 0.1.0 gives the user's files their bytes back, and removes those that it made", async () => {
  expect(await undone(oldHome())).toEqual(ORIGINALS);
});

/** Its entries name the launcher where it is now, and its first agent since the upgrade has come and gone. */
async function renewedHome() {
  const box = oldHome();
  const files = [".codex/config.toml", ".claude.json"];
  box.files(".", Object.fromEntries(files.map((file) => [file, edited[file].replaceAll(home, box.home)])));
  const agent = await box.agent();
  await until("the setup is renewed", () => box.daemonLog().includes("renewed an earlier setup"));
  await agent.close();
  return box;
}

test("after an upgrade, Codex's entry from 0.1.0 outlives rig's folder", async () => {
  const box = await renewedHome();
  await box.rigctl(["stop"]);
  rmSync(box.path(".rig"), { recursive: true });
  const agent = await agentFrom(box, parseToml(box.read(".codex/config.toml")).mcp_servers.rig);
  expect(await agent.toolNames()).toEqual(["rig_is_missing"]);
});

test("an upgrade leaves alone an entry from 0.1.0 that cannot break its agent", async () => {
  const box = await renewedHome();
  expect(box.read(".claude.json")).toBe(edited[".claude.json"].replaceAll(home, box.home));
});

test("doctor notes an entry from 0.1.0 that has no guard", async () => {
  const { stdout } = await (await renewedHome()).rigctl(["doctor"]);
  expect(stdout.match(/\w+(?='s entry .* were deleted)/g)).toEqual(["Code"]);
});

test("an undo also takes back the entries from 0.1.0 that were renewed", async () => {
  expect(await undone(await renewedHome())).toEqual(ORIGINALS);
});
