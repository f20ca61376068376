import { expect, test } from "vitest";
import { EXECUTE, lastCall, script, withEndpoint, withIde } from "../../oversight/setting.ts";
import { rigctlAtTerminal } from "../../support/pty.ts";
import { untilWaiting } from "../../support/review.ts";
import { until } from "../../support/until.ts";
import { hold, openPage } from "./page.ts";

test("from the keyboard alone: edit and approve one call, reject another, and find both in the log", async () => {
  const { box, ide, agent, ran } = await withIde();
  const { page, shows, settled } = await openPage(box);
  const { keyboard } = page;
  await shows("Nothing waits for review");
  const picture = (await page.screenshot({ clip: { x: 0, y: 0, width: 64, height: 32 } })).toString("base64");
  await ide.script(EXECUTE, { result: { content: [{ type: "image", mimeType: "image/png", data: picture }] } });
  const first = agent.text(EXECUTE, script("dropAll()"));
  await shows("dropAll()");
  const second = agent.text(EXECUTE, script('val name = "cart"', { project_name: "blog" }));
  await until("the title counts both", async () => (await page.title()).startsWith("(2)"));

  await keyboard.press("j");
  expect(await page.locator(".hljs-keyword").innerText()).toBe("val");
  await keyboard.press("e");
  await keyboard.press("Control+End");
  await keyboard.type("\nprint(1, j, k)");
  await keyboard.press("Escape");
  await keyboard.press("2");
  await shows("Every call, newest first");
  await keyboard.press("1");
  await settled();
  expect(ran()).toEqual([]);
  await keyboard.press("Control+Enter");
  expect(await second).toContain("+print(1, j, k)");

  await shows("dropAll()");
  await settled();
  await keyboard.press("r");
  await keyboard.type("too broad");
  await keyboard.press("Control+Enter");
  expect(await first).toContain("Their message: too broad");
  expect(ran()).toEqual(['val name = "cart"\nprint(1, j, k)']);
  expect(await lastCall(box)).toMatchObject({ decision: "rejected", by: "page" });

  await keyboard.press("2");
  await shows("Every call, newest first");
  await keyboard.press("/");
  await keyboard.type("execute");
  await until("two rows are left", async () => (await page.locator("tbody tr").count()) === 2);
  await keyboard.press("Escape");
  await keyboard.press("j");
  await shows("too broad");
  await keyboard.press("j");
  await shows("approved with edits");
  await until("the screenshot is drawn", () =>
    page.getByAltText("Screenshot 1").evaluate((image) => image.naturalWidth === 64),
  );
});

test("a second click meant for one call does not approve the next", async () => {
  const { box, server, agent } = await withEndpoint();
  const { page, settled } = await openPage(box);
  for (const code of ["first", "second"]) agent.call("a__echo", { code }).catch(() => {});
  await untilWaiting(box, 2);
  await settled();
  await page.evaluate(() => {
    const click = () => document.querySelector("button.primary").click();
    // Clicks again at the very moment that the next call appears.
    new MutationObserver((_, observer) => {
      if (document.querySelector("textarea").value !== "second") return;
      observer.disconnect();
      click();
    }).observe(document.body, { childList: true, subtree: true });
    click();
  });
  await server.untilCalled("echo");
  await settled();
  expect(await untilWaiting(box)).toMatchObject([{ code: "second" }]);
});

test.each(["r", "e"])("a call that goes while the user types after %s leaves its card in place", async (key) => {
  const { box, agent, ran } = await withIde();
  const first = await hold(box, agent, script("first()"));
  await hold(box, agent, script("other()"), 2);
  const { page, shows, settled, editor, message } = await openPage(box);
  await settled();
  await page.keyboard.press(key);
  await page.keyboard.type("not ");
  first.cancel();
  await shows("This call has gone. Its agent cancelled it");
  await page.keyboard.type("here, just 2");
  await page.keyboard.press("Control+Enter");
  expect(await (key === "r" ? message : editor).inputValue()).toContain("not here, just 2");
  expect(await editor.inputValue()).toContain("first()");
  expect(await page.locator(".answer > button:enabled").count()).toBe(0);

  await page.getByRole("button", { name: "Show the next call" }).click();
  await settled();
  expect([await editor.inputValue(), await message.inputValue()]).toEqual(["other()", ""]);
  expect(ran()).toEqual([]);
});

test("a twin of a call that was answered elsewhere does not take its card", async () => {
  const { box, agent } = await withIde();
  const { id } = await hold(box, agent, script("pay()"));
  await hold(box, await box.agent({ cwd: box.path("shop") }), script("pay()"), 2);
  const { page, shows, settled } = await openPage(box);
  await settled();
  await rigctlAtTerminal(box, ["approve", id]);
  await shows("This call has gone. It was approved");
  expect(await page.locator("button.primary").isDisabled()).toBe(true);
});

test.each(["Tab", "Escape"])("once a rejection is typed, Ctrl+Enter rejects, also after %s", async (key) => {
  const { box, agent, ran } = await withIde();
  const { result } = await hold(box, agent, script("dropAll()"));
  const { page, settled, message } = await openPage(box);
  await settled();
  await message.fill("too broad");
  await page.keyboard.press(key);
  await page.keyboard.press("Control+Enter");
  expect(await result).toContain("Their message: too broad");
  expect(ran()).toEqual([]);
});

test("an edit and a rejection outlast a change of call, of view, and a reload", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script("first()"));
  await hold(box, agent, script("second()"), 2);
  const { page, shows, editor, message } = await openPage(box);
  await page.keyboard.press("j");
  await shows("second()");
  await editor.fill("mine()");
  await message.fill("not so");
  for (const key of ["Escape", "k", "2"]) await page.keyboard.press(key);
  await shows("Every call, newest first");
  await page.keyboard.press("1");
  await shows("first()");
  await page.keyboard.press("j");
  await shows("mine()");
  await page.reload();
  expect([await editor.inputValue(), await message.inputValue()]).toEqual(["mine()", "not so"]);
});

test("a call can be approved with the page open in eight tabs", async () => {
  const { box, agent, ran } = await withIde();
  const { result } = await hold(box, agent, script("go()"));
  const { page, settled } = await openPage(box);
  for (let tabs = 1; tabs < 8; tabs++) {
    const tab = await page.context().newPage();
    await tab.goto(`${page.url()}#log`);
    await tab.getByText("Every call, newest first").waitFor();
  }
  await page.bringToFront();
  await settled();
  await page.locator("button.primary").click();
  await result;
  expect(ran()).toEqual(["go()"]);
});
