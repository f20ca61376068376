import { expect, test } from "vitest";
import { EXECUTE, script, withEndpoint, withIde } from "../../oversight/setting.ts";
import { untilWaiting } from "../../support/review.ts";
import { hold, isInSight, LONG_SCRIPT, openPage } from "./page.ts";

const NARROW = { width: 600, height: 800 };

test("a call that comes back after the daemon stopped has its edit and rejection", async () => {
  const { box, agent, shop, ran } = await withIde();
  await hold(box, agent, script("first()"));
  const { page, shows, settled, editor, message } = await openPage(box, NARROW);
  await editor.fill("mine()");
  await message.fill("half a thought");
  await box.rigctl(["stop"]);
  await shows("daemon is not running");
  await shows("The daemon stopped while it waited");
  await agent.close();
  await page.reload();
  await box.rigctl(["start"]);
  const again = await box.agent({ cwd: shop });
  await again.untilListed(EXECUTE);
  await hold(box, again, script("other()"));
  await page.locator(".choices button").waitFor();
  expect(await editor.inputValue()).toBe("mine()");
  expect(await page.locator("button.primary").isDisabled()).toBe(true);

  const { result } = await hold(box, again, script("first()"), 2);
  await settled();
  expect(await message.inputValue()).toBe("half a thought");
  await page.locator("button.primary").click();
  await result;
  expect(ran()).toEqual(["mine()"]);
});

test("a call waits through a restart of the daemon, and then runs with its edit", async () => {
  const { box, agent, ran } = await withIde();
  const { result } = await hold(box, agent, script("first()"));
  const { page, shows, settled, editor } = await openPage(box, NARROW);
  await editor.fill("mine()");
  await box.rigctl(["restart"]);
  const [{ id }] = await untilWaiting(box);
  await shows(id);
  await settled();
  await page.locator("button.primary").click();
  await result;
  expect(ran()).toEqual(["mine()"]);
});

test("while the daemon hangs the page says so, and takes no answer", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script(LONG_SCRIPT));
  const { page, settled, editor } = await openPage(box, NARROW);
  await editor.press("Control+End");
  await page.keyboard.type("mine()");
  const [pid] = box.daemonPids();
  process.kill(pid, "SIGSTOP");
  try {
    expect(await isInSight(page.getByText("runs but does not answer"))).toBe(true);
    expect(await page.locator("button.primary").isDisabled()).toBe(true);
  } finally {
    process.kill(pid, "SIGCONT");
  }
  await settled();
  expect(await editor.inputValue()).toBe(`${LONG_SCRIPT}mine()`);
});

test("the card says that its call's IDE has quit, and keeps the edit", async () => {
  const { box, ide, agent } = await withIde();
  await hold(box, agent, script("first()"));
  const { page, editor } = await openPage(box, NARROW);
  await editor.fill("mine()");
  await ide.quit();
  expect(await isInSight(page.getByText(/GoLand.* has quit/))).toBe(true);
  expect(await editor.inputValue()).toBe("mine()");
});

test("an old address says what to do, in words", async () => {
  const { box } = await withEndpoint();
  const { page } = await openPage(box);
  const old = await page.context().newPage();
  await old.goto(new URL("/old/", page.url()).href);
  expect(await old.locator("body").innerText()).toMatch(/^This is not the address.*\nOpen the whole address/);
});
