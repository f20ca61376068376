import { expect, test } from "vitest";
import { EXECUTE, script, withIde } from "../../oversight/setting.ts";
import { untilWaiting } from "../../support/review.ts";
import { until } from "../../support/until.ts";
import { hold, openPage } from "./page.ts";

const allowances = async (box) => (await box.rigctlJson(["allow"])).allowances;

test("approving and allowing runs the edit, and releases only that project's calls, as the card says", async () => {
  const { box, agent, shop, ran } = await withIde();
  const first = await hold(box, agent, script("first()"));
  const second = await hold(box, agent, script("second()"), 2);
  await hold(box, agent, script("elsewhere()", { project_name: "blog" }), 3);
  const { page, shows, settled, editor } = await openPage(box);
  await editor.fill("mine()");
  await page.getByLabel("Also allow this tool in shop for an hour").check();
  await shows("also those that already wait: 1 now");
  await settled();
  await page.getByRole("button", { name: "Approve with edits and allow" }).click();
  await Promise.all([first.result, second.result]);
  expect(ran().sort()).toEqual(["mine()", "second()"]);
  expect(await untilWaiting(box)).toMatchObject([{ code: "elsewhere()" }]);
  const [{ scope, expiresAt }] = await allowances(box);
  expect(scope).toMatchObject({ tool: EXECUTE, project: shop });
  expect(Math.round((Date.parse(expiresAt) - Date.now()) / 600_000)).toBe(6);
  await shows("elsewhere()");
  expect(await page.getByRole("checkbox").isChecked()).toBe(false);
});

test("allowing a share's call covers that share", async () => {
  const { box, shop } = await withIde();
  const { socket } = await box.rigctlJson(["share", shop]);
  const guest = await box.agent({ args: ["--socket", socket] });
  await guest.untilListed("build_project");
  const built = guest.json("build_project");
  const { page, shows, settled } = await openPage(box);
  await page.getByLabel("for the agents of the share shop").check();
  await settled();
  await page.locator("button.primary").click();
  await built;
  await shows("The tool is allowed there for an hour");
  expect(await allowances(box)).toMatchObject([{ scope: { tool: "build_project", project: shop, share: "shop" } }]);
  expect(await guest.json("build_project")).toMatchObject({ isSuccess: true });
});

test("a project whose folder has a * in its name cannot be allowed from the card", async () => {
  const { box, ide, ran } = await withIde();
  const folder = box.repository("s*");
  await ide.open(folder);
  const agent = await box.agent({ cwd: folder });
  await until("the IDE has it", async () => (await agent.text("list_projects")).includes("s*"));
  const { id } = await hold(box, agent, script("go()"));
  const { page, settled } = await openPage(box);
  await settled();
  expect(await page.getByRole("checkbox").count()).toBe(0);
  const post = (body) => fetch("approve", { method: "POST", body }).then(({ status }) => status);
  expect(await page.evaluate(post, JSON.stringify({ id, allow: true }))).toBe(400);
  expect([await allowances(box), ran()]).toEqual([[], []]);
});
