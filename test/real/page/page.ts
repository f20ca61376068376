import { expect, onTestFinished } from "vitest";
import { EXECUTE } from "../../oversight/setting.ts";
import { startPage, untilWaiting } from "../../support/review.ts";
import { launchChromium } from "./browser.ts";

export const LONG_SCRIPT = Array.from({ length: 400 }, (_, index) => `step(${index + 1})`).join("\n");

/** The page in Chromium. A script error, a breach of its content policy or a request to anywhere else fails the test. */
export async function openPage(box, viewport?, prepare?) {
  const { url, terminal } = await startPage(box);
  const browser = await launchChromium(box);
  const context = await browser.newContext({ viewport });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await prepare?.(page);
  await page.goto(url);
  await page.locator(".view").waitFor();
  return {
    page,
    terminal,
    editor: page.locator("textarea"),
    message: page.getByLabel("Message for the agent"),
    shows: (text) => page.getByText(text).filter({ visible: true }).first().waitFor(),
    settled: () => page.locator("button.primary:enabled").waitFor(),
  };
}

/** Sends a script, and waits until it is the last of `count` calls in review. */
export async function hold(box, agent, input, count = 1) {
  const { id: requestId, response } = agent.send("tools/call", { name: EXECUTE, arguments: input });
  return {
    id: (await untilWaiting(box, count)).at(-1).id,
    result: response.then(JSON.stringify),
    cancel: () => agent.notify("notifications/cancelled", { requestId }),
  };
}

/** Whether it is in the window, and neither scrolled away nor covered by anything but the editor. */
export function isInSight(locator) {
  return locator.evaluate((element) => {
    const { x, y, width, height } = element.getClientRects()[0];
    const stack = document.elementsFromPoint(x + width / 2, y + height / 2);
    return element.contains(stack.find(({ tagName }) => tagName !== "TEXTAREA") ?? null);
  });
}
