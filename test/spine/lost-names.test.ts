import { chmodSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { unprivilegedSandbox } from "../support/unprivileged.ts";

const FAULTS = {
  damaged: (box, name) => box.files(".rig/state", { [name]: '{"version":1,"proj' }),
  unreadable: (box, name) => chmodSync(box.path(".rig/state", name), 0),
};

async function nameOf(box, cwd) {
  const { projects } = await box.rigctlJson(["projects"], { cwd });
  return projects.find(({ path }) => path === box.path(cwd)).project_name;
}

/** work/shop is `shop` and play/shop is `shop~play`, and no daemon runs. */
async function twoShops() {
  const box = unprivilegedSandbox({ config: {} });
  for (const folder of ["work/shop", "play/shop"]) {
    box.files(folder, { "package.json": "{}" });
    await nameOf(box, folder);
  }
  await box.rigctl(["stop"]);
  return box;
}

test.each(Object.keys(FAULTS))("names outlast a registry that is %s", async (fault) => {
  const box = await twoShops();
  FAULTS[fault](box, "registry.json");
  await box.rigctl(["start"]);
  await box.rigctl(["restart"]);
  expect([await nameOf(box, "play/shop"), await nameOf(box, "work/shop")]).toEqual(["shop~play", "shop"]);
});

test.each(Object.keys(FAULTS))("with its copy %s too, an old name leads to no project", async (fault) => {
  const box = await twoShops();
  for (const name of ["registry.json", "registry-copy.json"]) FAULTS[fault](box, name);
  await box.rigctl(["start"]);
  await box.rigctl(["restart"]);
  expect(await nameOf(box, "play/shop")).toMatch(/^shop~[\da-f]{6}$/);
  const { stdout, stderr } = await box.rigctl(["call", "search_ide_tools", "--project", "shop"], { cwd: "play/shop" });
  expect(stdout + stderr).toContain('No project is named "shop"');
});

test("a registry that has no copy gets one at the next start", async () => {
  const box = await twoShops();
  rmSync(box.path(".rig/state/registry-copy.json"));
  await box.rigctl(["start"]);
  expect(box.read(".rig/state/registry-copy.json")).toBe(box.read(".rig/state/registry.json"));
});

test("a registry that was put back from a backup gets the names given since", async () => {
  const box = await twoShops();
  const whole = box.read(".rig/state/registry.json");
  box.files(".rig/state", { "registry.json": '{"version":1,"projects":[]}' });
  await box.rigctl(["start"]);
  expect(box.read(".rig/state/registry.json")).toBe(whole);
});

test("a registry that was deleted gives names afresh", async () => {
  const box = await twoShops();
  rmSync(box.path(".rig/state/registry.json"));
  expect(await nameOf(box, "play/shop")).toBe("shop");
});

test("an agent is stopped once when a name that it used has passed to another folder", async () => {
  const box = sandbox();
  const agent = await box.agent();
  const search = (project_name) => agent.text("search_ide_tools", { project_name });
  await search(box.repository("one/shop"));
  await search("shop");
  rmSync(box.path("one"), { recursive: true });
  await search(box.repository("two/shop"));
  expect(await search("shop")).toMatch(/^Error \[project_mismatch\]: shop was .*one\/shop, which has gone/);
  expect(await search("shop")).not.toMatch(/^Error/);
});
