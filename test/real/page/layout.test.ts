import { expect, test } from "vitest";
import { EXECUTE, script, withIde } from "../../oversight/setting.ts";
import { hold, isInSight, LONG_SCRIPT, openPage } from "./page.ts";

const SIZES = [
  [400, 700],
  [960, 800],
  [1600, 900],
];

test.each(SIZES)(
  "at %ix%i with six waiting, the next call opens at its top, under a receipt",
  async (width, height) => {
    const { box, agent } = await withIde();
    const calls = [];
    const reason = "why\n".repeat(100);
    for (let count = 1; count <= 6; count++) {
      calls.push(await hold(box, agent, script(`call${count}()\n${LONG_SCRIPT}`, { reason }), count));
    }
    const { page, shows, settled } = await openPage(box, { width, height });
    const line = (text) => page.locator(".line", { hasText: text });
    await line("call1()").scrollIntoViewIfNeeded();
    await settled();
    await line("step(400)").scrollIntoViewIfNeeded();
    await page.locator("button.primary").click();
    await shows(`Approved ${calls[0].id}`);
    expect(await isInSight(page.getByText(`Approved ${calls[0].id}`))).toBe(true);
    expect(await isInSight(page.getByText(calls[1].id))).toBe(true);
    if (width > 400) expect(await isInSight(line("call2()"))).toBe(true);
  },
);

test("Approve waits until some code has been in sight", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script(`${"\n".repeat(200)}hidden()`));
  const { page, shows, settled } = await openPage(box);
  await shows("Scroll to the code to answer");
  expect(await page.locator("button.primary").isDisabled()).toBe(true);
  await page.locator(".line", { hasText: "hidden()" }).scrollIntoViewIfNeeded();
  await settled();
});

test("the line that is being typed stays in sight", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script(LONG_SCRIPT));
  const { page, editor } = await openPage(box, { width: 960, height: 800 });
  await editor.press("Control+End");
  for (let count = 0; count < 12; count++) {
    await page.keyboard.type(`\nmore(${count})`);
    expect(await isInSight(page.locator(".line", { hasText: `more(${count})` }))).toBe(true);
  }
});

test.each(SIZES)("at %ix%i a logged script opens in sight, its error first", async (width, height) => {
  const { box, ide, agent } = await withIde({ policy: { preset: "never_ask" } });
  await ide.script(EXECUTE, { result: { isError: true, content: [{ type: "text", text: "Unresolved: step" }] } });
  await agent.call(EXECUTE, script(LONG_SCRIPT));
  for (let count = 0; count < 60; count++) await agent.call("list_projects");
  const { page } = await openPage(box, { width, height });
  await page.keyboard.press("2");
  await page.getByRole("link", { name: EXECUTE }).click();
  expect(await isInSight(page.locator(".line", { hasText: "Unresolved: step" }))).toBe(true);
});
