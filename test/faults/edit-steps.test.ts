import {
  chmodSync,
  closeSync,
  existsSync,
  linkSync,
  lstatSync,
  openSync,
  readdirSync,
  rmSync,
  writeSync,
} from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { namesIn } from "../../src/daemon/system/foreign-files.ts";
import { RENAME, toyProject } from "../code/toy.ts";
import { until } from "../support/until.ts";
import { FULL, probedDaemon, SEED, seeded, TIMEOUT } from "./support.ts";

const body = (word) => `${word}\nsecond line\nthird line\n`;
const OLD = {
  "a.toy": body("old"),
  "b.toy": body("old"),
  "linked.toy": body("old"),
  "twin.txt": body("old"),
  "moved.toy": body("old"),
};
const { "moved.toy": _, ...STAYING } = OLD;
const NEW = {
  ...Object.fromEntries(Object.keys(STAYING).map((name) => [name, body("newer")])),
  "deep/er/moved.toy": body("newer"),
};
const LINE = "another writer's line\n";
const THEIRS = "quite\nanother\nfile\n";

/** One edit with every kind of step: two plain files, one with a hard link, and a move into new folders. */
async function workshop(env = {}) {
  let daemon: Awaited<ReturnType<typeof probedDaemon>>;
  const start = async (box) => {
    daemon = await probedDaemon(box, env, "edit-probe");
  };
  const { box, root, script, uri, edit, agent } = await toyProject({ files: OLD, start });
  const move = { kind: "rename", oldUri: uri("moved.toy"), newUri: uri("deep/er/moved.toy") };
  script({
    documentChanges: [...["a.toy", "linked.toy", "b.toy", "moved.toy"].map((file) => edit(file, "newer")), move],
  });
  let round = 0;
  const plan = (faults) => box.files(".", { "fault.json": JSON.stringify({ round: ++round, faults }) });
  const cleared = () => until("the edit is cleared away", () => namesIn(box.path(".rig/edits")).length === 0);
  const shop = {
    box,
    root,
    agent,
    cleared,
    daemon: () => daemon,
    async restart() {
      await box.rigctl(["stop"]);
      await start(box);
    },
    /** Every file and empty folder that the edit or a fault could have made. */
    files() {
      const names = readdirSync(root, { recursive: true }).filter((name) => !/^(\.git|script\.json|c\.toy)/.test(name));
      const leaves = names.filter((name) => !names.some((other) => other.startsWith(`${name}/`)));
      return Object.fromEntries(
        leaves.map((name) => [name, lstatSync(join(root, name)).isFile() && box.read(root, name)]),
      );
    },
    reset() {
      for (const name of ["deep", ...Object.keys(OLD)]) rmSync(join(root, name), { recursive: true, force: true });
      const { "twin.txt": _twin, ...plain } = OLD;
      box.files(root, plain);
      linkSync(join(root, "linked.toy"), join(root, "twin.txt"));
      rmSync(box.path("appended"), { force: true });
    },
    rename(...faults) {
      shop.reset();
      return shop.renameAsItIs(...faults);
    },
    renameAsItIs(...faults) {
      plan(faults);
      return agent.text("rename_symbol", { ...RENAME, new_name: "newer" });
    },
    /** With no agent connected, since one would start a daemon of its own after a kill, at a time of its own. */
    async renameAtShell(...faults) {
      await agent.close();
      shop.reset();
      plan(faults);
      await box.rigctl(["call", "rename_symbol", "symbol=old", "file=a.toy", "new_name=newer"], { cwd: root });
    },
    /** The steps of an edit that meets only these faults: all of them in the full suite, else about `sample`. */
    async steps(sample, ...faults) {
      await shop.rename(...faults);
      // Without a lease the replaced files are watched for a minute, which a daemon that stops cuts short.
      if (env.NO_EXCHANGE) await shop.restart();
      await cleared();
      const all = Array.from({ length: Number(box.read("steps")) }, (_, index) => index + 1);
      expect(all.length).toBeGreaterThan(40);
      const stride = FULL ? 1 : Math.ceil(all.length / sample);
      const offset = seeded()(stride);
      return all.filter((step) => step % stride === offset && faults.every(({ at }) => step > at));
    },
  };
  return shop;
}

function expectNoTraceInGit({ root }) {
  expect(readdirSync(join(root, ".git")).filter((name) => /^index\.lock|^\.rig/.test(name))).toEqual([]);
}

describe.for([
  ["that can exchange two files", {}],
  ["that cannot", { NO_EXCHANGE: "1" }],
])(`on a file system %s (seed ${SEED})`, ([, env]) => {
  async function killInEachStep(shop, earlier, check) {
    const steps = await shop.steps(6, ...earlier);
    for (const at of steps) {
      await shop.restart();
      await shop.renameAtShell(...earlier, { kind: "kill", at });
      await shop.box.rigctl(["stop"]);
      expect(await shop.daemon().ended, `step ${at} of ${shop.box.read("steps")}`).toBe("SIGKILL");
      const agent = await shop.box.agent({ cwd: shop.root });
      check(`killed in step ${at}: ${await agent.text("outline", { file: "c.toy" })}`);
      expect(lstatSync(join(shop.root, "linked.toy")).ino).toBe(lstatSync(join(shop.root, "twin.txt")).ino);
      expectNoTraceInGit(shop);
      await agent.close();
      await shop.box.rigctl(["stop"]);
      await shop.cleared();
    }
    console.info({ kills: steps.length });
  }

  test("a kill in any step of an edit leaves it whole or absent by the next answer", TIMEOUT, async () => {
    const shop = await workshop(env);
    const outcomes = new Set();
    await killInEachStep(shop, [], (when) => {
      expect([OLD, NEW], when).toContainEqual(shop.files());
      outcomes.add(shop.files()["a.toy"]);
    });
    expect(outcomes.size).toBe(2);
  });

  test("a kill in any step of undoing an edit loses nothing of the writer who caused that", TIMEOUT, async () => {
    const shop = await workshop(env);
    const append = (at) => ({ kind: "append", at, file: join(shop.root, "b.toy"), text: LINE });
    await killInEachStep(shop, [append(2)], (when) => {
      expect(shop.files(), when).toEqual({ ...OLD, "b.toy": body("old") + LINE });
    });
  });
});

test.for([
  ["append", "b.toy", LINE],
  ["append", "linked.toy", LINE],
  ["appendLate", "b.toy", LINE],
  ["appendLate", "linked.toy", LINE],
  ["replace", "b.toy", THEIRS],
  ["overwrite", "b.toy", THEIRS],
  ["delete", "b.toy", undefined],
])("another writer's %s of %s stands, in whichever step of an edit it comes", TIMEOUT, async ([kind, name, text]) => {
  const shop = await workshop();
  const outcomes = new Set();
  for (const at of await shop.steps(25)) {
    const answer = await shop.rename({ kind, at, file: join(shop.root, name), text });
    await shop.cleared();
    if (kind === "appendLate") await until("the line is written", () => existsSync(shop.box.path("appended")));
    expect(answer).toMatch(/^Renamed old to newer|^Error \[conflict\]/);
    const rest = answer.startsWith("Renamed") ? NEW : OLD;
    const theirs = kind.startsWith("append") ? rest[name] + text : text;
    const twin = name === "linked.toy" && { "twin.txt": theirs };
    expect(shop.files(), `in step ${at}: ${answer}`).toEqual({ ...rest, [name]: theirs, ...twin });
    expectNoTraceInGit(shop);
    outcomes.add(rest);
  }
  expect(outcomes.size).toBe(2);
  expect(existsSync(shop.box.path(".rig/rescued"))).toBe(false);
});

test("a write that fails in any step of an edit leaves it whole or absent, as the answer says", TIMEOUT, async () => {
  const shop = await workshop();
  const outcomes = new Set();
  for (const at of await shop.steps(100)) {
    const answer = await shop.rename({ kind: "fill", at });
    await shop.cleared();
    expect(answer).toMatch(/^Renamed old to newer|^Error \[invalid_file\].*ENOSPC.*Nothing was changed/);
    expect(shop.files(), `in step ${at}: ${answer}`).toEqual(answer.startsWith("Renamed") ? NEW : OLD);
    outcomes.add(answer.split(" ")[0]);
  }
  expect(outcomes.size).toBe(2);
});

test("an edit is whole or absent though its drafts are deleted in any step", TIMEOUT, async () => {
  const shop = await workshop();
  for (const at of await shop.steps(25)) {
    const answer = await shop.rename({ kind: "wipe", at, file: shop.box.path(".rig/edits") });
    await shop.cleared();
    const { "twin.txt": _twin, ...expected } = answer.startsWith("Renamed") ? NEW : OLD;
    const { "twin.txt": _found, ...files } = shop.files();
    expect(files, `in step ${at}: ${answer}`).toEqual(expected);
  }
});

test("a moved file is never lost to a writer at its old path, in whichever step that comes", TIMEOUT, async () => {
  const shop = await workshop();
  const file = join(shop.root, "moved.toy");
  const steps = await shop.steps(100);
  // The second writer has the edit undone, once the file has been moved.
  for (const at of steps.slice(-35)) {
    const revert = { kind: "replace", at, file: join(shop.root, "b.toy"), text: body("old") };
    const answer = await shop.rename({ kind: "append", at, file, text: LINE }, revert);
    await shop.cleared();
    const rescued = shop.box.path(".rig/rescued");
    const copies = namesIn(rescued).map((name) => shop.box.read(join(rescued, name, file)));
    const all = [
      ...Object.entries(shop.files()).flatMap(([name, text]) => (name.endsWith("moved.toy") ? text : [])),
      ...copies,
    ];
    expect(all.join(""), `in step ${at}: ${answer}`).toMatch(/^(old|newer)\nsecond line/m);
    expect(all.join(""), `in step ${at}: ${answer}`).toContain(LINE);
    if (copies.length > 0) expect(answer).toContain("is kept as");
    rmSync(rescued, { recursive: true, force: true });
  }
});

test.for(["chmod", "link"])("a %s of a file stands, in whichever step of an edit it comes", TIMEOUT, async (kind) => {
  const shop = await workshop();
  const [file, other] = [join(shop.root, "b.toy"), shop.box.path("other")];
  for (const at of await shop.steps(25)) {
    rmSync(other, { force: true });
    const answer = await shop.rename({ kind, at, file, other });
    await shop.cleared();
    expect(shop.files()).toEqual(answer.startsWith("Renamed") ? NEW : OLD);
    const { mode, nlink } = lstatSync(file);
    expect(kind === "chmod" ? mode & 0o777 : nlink, `in step ${at}: ${answer}`).toBe(kind === "chmod" ? 0o700 : 2);
  }
});

test("an edit that had reached every file stays, whatever has been done to them since", async () => {
  const shop = await workshop();
  await leaveUnfinished(shop, "moved.toy", "gone");
  const theirs = { "a.toy": body("newer + 1") };
  shop.box.files(shop.root, theirs);
  rmSync(join(shop.root, "b.toy"));
  const agent = await shop.box.agent({ cwd: shop.root });
  expect(await agent.text("outline", { file: "c.toy" })).toContain("It is in all of its files.");
  expect(shop.files()).toEqual({ ...NEW, ...theirs, "b.toy": undefined });
});

/** Kills the daemon in the first step before which a file begins with this line. No daemon follows it. */
async function leaveUnfinished(shop, name, line) {
  const look = (at) => ({ kind: "look", at, file: join(shop.root, name) });
  await shop.rename(...Array.from({ length: 100 }, (_, at) => look(at + 1)));
  await shop.cleared();
  const at = shop.box.read("looked").split("\n").indexOf(line) + 1;
  await shop.renameAtShell({ kind: "kill", at });
  await shop.daemon().ended;
}

async function leaveHalfDone(shop) {
  await leaveUnfinished(shop, "a.toy", "newer");
  expect(shop.files()).toMatchObject({ "a.toy": NEW["a.toy"], "b.toy": OLD["b.toy"] });
}

test("each agent of the project, and the user, is told once of an edit that was undone", async () => {
  const shop = await workshop();
  await leaveHalfDone(shop);
  for (const agent of [await shop.box.agent({ cwd: shop.root }), await shop.box.agent({ cwd: shop.root })]) {
    const outline = () => agent.text("outline", { file: "a.toy" });
    expect(await outline()).toMatch(/\nAn edit in \S+ was cut off \(Renamed old to newer\)\. rig has undone it\./);
    expect(await outline()).not.toContain("cut off");
  }
  expect((await shop.box.rigctlJson(["status"])).problems).toMatchObject([{ code: "edit_interrupted" }]);
});

test("what is written to a half-edited project before the next daemon starts is kept", async () => {
  const shop = await workshop();
  await leaveHalfDone(shop);
  const theirs = (word) => ({ "a.toy": body(word).replace("third", "last"), "b.toy": body("newer") + LINE });
  shop.box.files(shop.root, theirs("newer"));
  await shop.box.rigctl(["start"]);
  await shop.cleared();
  expect(shop.files()).toEqual({ ...OLD, ...theirs("old") });
});

test("an edit that cannot be undone is owned up to, and is undone once it can be", async () => {
  const shop = await workshop();
  await leaveHalfDone(shop);
  shop.box.files(shop.root, { "a.toy": body("newer") + LINE });
  chmodSync(join(shop.root, "a.toy"), 0o444);
  const agent = await shop.box.agent({ cwd: shop.root });
  const outline = () => agent.text("outline", { file: "c.toy" });
  expect(await outline()).toMatch(/is in only some of its files: .*a\.toy could not be written: it is read-only/);
  chmodSync(join(shop.root, "a.toy"), 0o644);
  expect(await outline()).toContain("rig has undone it");
  expect(shop.files()).toEqual({ ...OLD, "a.toy": body("old") + LINE });
});

test("where nothing tells of open files, what is written late to a replaced file is carried over", async () => {
  const shop = await workshop({ NO_EXCHANGE: "1" });
  const descriptor = openSync(join(shop.root, "b.toy"), "a");
  expect(await shop.renameAsItIs()).toMatch(/^Renamed/);
  writeSync(descriptor, LINE);
  closeSync(descriptor);
  await until("the line is in the file", () => shop.files()["b.toy"] === body("newer") + LINE);
  shop.daemon().kill();
  await shop.daemon().ended;
  await shop.agent.text("outline", { file: "c.toy" });
  await shop.cleared();
  expect(shop.files()["b.toy"]).toBe(body("newer") + LINE);
});

test("a late write that does not merge with the edit is kept as a copy, and the user is told", async () => {
  const shop = await workshop({ NO_EXCHANGE: "1" });
  const descriptor = openSync(join(shop.root, "b.toy"), "r+");
  expect(await shop.renameAsItIs()).toMatch(/^Renamed/);
  writeSync(descriptor, "odd");
  closeSync(descriptor);
  const outline = () => shop.agent.text("outline", { file: "c.toy" });
  const [, copy] = await until("the agent is told", async () => /is kept as (\S+);/.exec(await outline()));
  expect([shop.box.read(copy), shop.files()["b.toy"]]).toEqual([body("odd"), body("newer")]);
  await shop.box.rigctl(["restart"]);
  expect((await shop.box.rigctlJson(["status"])).problems).toContainEqual(
    expect.objectContaining({ code: "files_rescued" }),
  );
});
