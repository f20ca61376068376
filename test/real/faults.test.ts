import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { namesIn } from "../../src/daemon/system/foreign-files.ts";
import { GREET, TSCONFIG, user } from "../code/project.ts";
import { snapshot, withIdes } from "../ides/support.ts";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";
import { until } from "../support/until.ts";

const PAGE = 4096;

/** Puts the sandbox's home, or a folder of it, on a small tmpfs, which only the programs started through `rigctl` here can see. */
async function onSmallDisk(box, folder = ".") {
  const asUser = process.getuid() !== 0;
  const mount = 'mount -t tmpfs -o size=2m,mode=700 small "$0" && echo mounted && exec sleep 3600';
  const holder = box.spawn("unshare", [
    ...(asUser ? ["--map-root-user"] : []),
    "--mount",
    "sh",
    "-c",
    mount,
    box.path(folder),
  ]);
  expect(String(await once(holder.stdout, "data"))).toBe("mounted\n");
  const seen = (path) => `/proc/${holder.pid}/root${box.path(path)}`;
  cpSync(box.path(folder), seen(folder), { recursive: true });
  const enter = ["--target", String(holder.pid), "--mount", ...(asUser ? ["--user", "--preserve-credentials"] : [])];
  return {
    seen,
    rigctl: (args) => box.run("nsenter", [...enter, process.execPath, executable("rigctl"), ...args]),
    leaveFree(pages) {
      rmSync(seen("ballast"), { force: true });
      writeFileSync(seen("ballast"), Buffer.alloc((statfsSync(seen(".")).bavail - pages) * PAGE));
    },
  };
}

test("however little room a disk has, an IDE's settings are left old or new, and can be taken back", async () => {
  const { box, ide } = withIdes([{ mcp: { enableMcpServer: undefined, padding: "x".repeat(3 * PAGE) } }]);
  const disk = await onSmallDisk(box);
  const settings = () => snapshot(disk.seen(ide.folders.config));
  const before = settings();
  await disk.rigctl(["provision", "--yes"]);
  const after = settings();
  const codes = [];
  for (let pages = 0; pages <= 8; pages++) {
    disk.leaveFree(64);
    expect((await disk.rigctl(["provision", "--undo", "--yes"])).code).toBe(0);
    expect(settings()).toEqual(before);
    disk.leaveFree(pages);
    const { code, stdout } = await disk.rigctl(["provision", "--yes"]);
    for (const [name, text] of Object.entries(settings())) {
      expect([before[name], after[name]].includes(text), `${name} with ${pages} pages free`).toBe(true);
    }
    if (code === 0) expect(settings()).toEqual(after);
    else expect(stdout).toMatch(/could not be written: ENOSPC/);
    codes.push(code);
  }
  expect([codes[0], codes.at(-1)]).toEqual([1, 0]);
});

test("on a full disk the registry stays whole, calls go on, and the next change saves it", async () => {
  const { box } = withIdes([]);
  const folders = Array.from({ length: 12 }, (_, index) => box.files(`${"deep/".repeat(150)}project-${index}`));
  const disk = await onSmallDisk(box);
  const meet = async (folder) => expect((await disk.rigctl(["call", "search_ide_tools", "-p", folder])).code).toBe(0);
  const saved = () => JSON.parse(readFileSync(disk.seen(".rig/state/registry.json"), "utf8")).projects.length;
  for (const folder of folders.slice(0, 8)) await meet(folder);
  for (const [pages, folder] of folders.slice(8, 10).entries()) {
    disk.leaveFree(pages);
    await meet(folder);
    expect(saved()).toBe(8);
  }
  disk.leaveFree(0);
  expect((await disk.rigctl(["status"])).stdout).toContain("registry.json could not be saved");
  disk.leaveFree(64);
  await meet(folders[10]);
  expect(saved()).toBe(11);

  disk.leaveFree(0);
  expect((await disk.rigctl(["restart"])).code).toBe(0);
  await meet(folders[11]);
  expect(saved()).toBe(11);
});

test("however little room a disk has, a rename is whole or absent", async () => {
  const box = sandbox();
  const padding = `// ${"x".repeat(2 * PAGE)}\n`;
  const files = { "greet.ts": GREET + padding, "a.ts": user() + padding, "b.ts": user() + padding };
  const root = box.files("shop", { "tsconfig.json": TSCONFIG, ...files });
  const disk = await onSmallDisk(box);
  const sources = () => Object.keys(files).map((name) => readFileSync(disk.seen(`shop/${name}`), "utf8"));
  const call = (...args) => disk.rigctl(["call", ...args, "-p", root]);
  await call("find_references", "symbol=greet");
  let name = "greet";
  const codes = [];
  for (let pages = 0; pages <= 32; pages++) {
    await until("the last edit is cleared away", () => namesIn(disk.seen(".rig/edits")).length === 0);
    disk.leaveFree(pages);
    const { code, stdout, stderr } = await call("rename_symbol", `symbol=${name}`, `new_name=greet${pages}`);
    if (code === 0) name = `greet${pages}`;
    else expect(stdout + stderr).toMatch(/could not be written: ENOSPC.*Nothing was changed/);
    expect(sources()).toEqual(Object.values(files).map((text) => text.replace(/(?<!\/)greet/g, name)));
    expect(readdirSync(disk.seen("shop"))).toHaveLength(4);
    codes.push(code);
  }
  expect([codes[0], codes.at(-1)]).toEqual([1, 0]);
});

test.for(["a repository", "a plain folder"])(
  "%s on another disk than rig's is renamed, with no draft left",
  async (kind) => {
    const box = sandbox();
    const files = { "tsconfig.json": TSCONFIG, "greet.ts": GREET, "a.ts": user() };
    const root = kind === "a repository" ? box.repository("shop", files) : box.files("shop", files);
    const disk = await onSmallDisk(box, "shop");
    const before = readdirSync(disk.seen("shop"), { recursive: true }).sort();
    const { stdout } = await disk.rigctl(["call", "rename_symbol", "symbol=greet", "new_name=hello", "-p", root]);
    expect(stdout).toMatch(/^Renamed greet to hello: 2 files/);
    expect(readFileSync(disk.seen("shop/a.ts"), "utf8")).toContain("hello()");
    await until("the edit is cleared away", () => namesIn(disk.seen(".rig/edits")).length === 0);
    expect(readdirSync(disk.seen("shop"), { recursive: true }).sort()).toEqual(before);
  },
);
