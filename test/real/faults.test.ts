import { once } from "node:events";
import { cpSync, readFileSync, rmSync, statfsSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { snapshot, withIdes } from "../ides/support.ts";
import { executable } from "../support/package.ts";

const PAGE = 4096;

/** Puts the sandbox's home on a small tmpfs, which only the programs started through `rigctl` here can see. */
async function onSmallDisk(box) {
  const asUser = process.getuid() !== 0;
  const mount = 'mount -t tmpfs -o size=2m,mode=700 small "$HOME" && echo mounted && exec sleep 3600';
  const holder = box.spawn("unshare", [...(asUser ? ["--map-root-user"] : []), "--mount", "sh", "-c", mount]);
  expect(String(await once(holder.stdout, "data"))).toBe("mounted\n");
  const seen = (path) => `/proc/${holder.pid}/root${box.path(path)}`;
  cpSync(box.home, seen("."), { recursive: true });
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
