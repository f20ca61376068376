import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { rigctlAtTerminal, rigctlTerminal } from "../support/pty.ts";
import { untilWaiting } from "../support/review.ts";
import { until } from "../support/until.ts";

/** A daemon that asks about `list_projects`, and a way to set its shares, each given as name and folder. */
function sharing() {
  const box = sandbox();
  const socketOf = (name) => box.path(`${name}.sock`);
  const share = (folders) =>
    box.configure({
      policy: { rules: [{ action: "ask", tool: "list_projects" }] },
      shares: Object.entries(folders).map(([name, folder]) => ({
        name,
        path: box.files(folder),
        as: "/work",
        socket: socketOf(name),
      })),
    });
  const call = async (name) => (await box.agent({ args: ["--socket", socketOf(name)] })).text("list_projects");
  const allow = (pattern) => rigctlAtTerminal(box, ["allow", "list_projects", "--share", pattern]);
  const allowances = async () => (await box.rigctlJson(["allow", "--list"])).allowances;
  return { box, share, call, allow, allowances };
}

test("an allowance with a wildcard covers no share that is made later", async () => {
  const { box, share, call, allow } = sharing();
  share({ box1: "shop" });
  await allow("box*");
  share({ box1: "shop", box2: "blog" });
  call("box2").catch(() => {});
  expect(await untilWaiting(box)).toMatchObject([{ share: "box2" }]);
  expect(await call("box1")).toContain("shop");
});

test("an allowance with a wildcard ends with its share", async () => {
  const { share, allow, allowances } = sharing();
  share({ box1: "shop" });
  await allow("box*");
  expect(await allowances()).toHaveLength(1);
  share({});
  await until("it has ended", async () => (await allowances()).length === 0);
});

test.each([
  ["lasts if its share stays", { box1: "shop" }, 1],
  ["ends if its share is replaced", { box2: "shop" }, 0],
  ["ends if its share gets another folder", { box1: "blog" }, 0],
])("while no daemon runs, an allowance %s", async (_name, later, left) => {
  const { box, share, allow, allowances } = sharing();
  share({ box1: "shop" });
  expect((await allow("box*")).code).toBe(0);
  await box.rigctl(["stop"]);
  share(later);
  expect(await allowances()).toHaveLength(left);
});

test("an allowance for no present share is refused", async () => {
  const { share, allow } = sharing();
  share({ box1: "shop" });
  expect((await allow("other*")).text).toContain('No share matches "other*"');
});

test("an allowance that 0.1.0 stored is for the shares that there are at the upgrade", async () => {
  const { box, share, call, allowances } = sharing();
  share({ box1: "shop" });
  const stored = { id: "abc123", scope: { tool: "list_projects", share: "box*" }, expiresAt: Date.now() + 3_600_000 };
  box.files(".rig/state", { "allowances.json": JSON.stringify({ version: 1, allowances: [stored] }) });
  await box.rigctl(["start"]);
  expect(await call("box1")).toContain("shop");
  await box.rigctl(["stop"]);
  share({ box2: "shop" });
  expect(await allowances()).toEqual([]);
});

test("`hour` at the terminal names the share that the call came through", async () => {
  const { box, share, call, allowances } = sharing();
  share({ box1: "shop" });
  const terminal = rigctlTerminal(box, ["review"]);
  call("box1").catch(() => {});
  await terminal.answer("[q]uit: ", "h");
  await terminal.untilShown("Allowed");
  expect(await allowances()).toMatchObject([{ scope: { tool: "list_projects", share: "box1" } }]);
});
