import { expect, onTestFinished, test } from "vitest";
import { EXECUTE, lastCall, script, withEndpoint, withIde } from "../../oversight/setting.ts";
import { rigctlAtTerminal } from "../../support/pty.ts";
import { startPage, untilWaiting } from "../../support/review.ts";
import { until } from "../../support/until.ts";
import { launchChromium } from "./browser.ts";

/** The page in Chromium. A script error, a breach of its content policy or a request to anywhere else fails the test. */
async function openPage(box) {
  const { url, terminal } = await startPage(box);
  const browser = await launchChromium(box);
  const page = await browser.newPage();
  page.setDefaultTimeout(60_000);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(url) || faults.push(request.url()));
  onTestFinished(async () => {
    await browser.close();
    expect(faults).toEqual([]);
  });
  await page.goto(url);
  await page.getByRole("heading", { name: "Review", exact: true }).waitFor();
  const shows = (text) => page.getByText(text).filter({ visible: true }).first().waitFor();
  return { page, terminal, shows, settled: () => page.locator("button.primary:enabled").waitFor() };
}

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

test("text from agents and servers stays text, and hidden characters are shown", async () => {
  const markup = "<img src=x onerror=alert(1)><b id=injected>";
  const { box, agent } = await withEndpoint({ agent: { name: markup } });
  await agent.call("a__set_tools", { tools: [{ name: "echo", description: markup, inputSchema: { type: "object" } }] });
  const { page, shows, settled } = await openPage(box);
  const code = `\n  ${markup} &amp;\r\n// safe \u202e;evil()\u2066${" ".repeat(400)}far()`;
  const result = agent.text("a__echo", { command: code, reason: markup });
  await shows("invisible characters");
  const lines = await page.locator(".line").allTextContents();
  expect(lines).toEqual(["", `  ${markup} &amp;`, `// safe \\u{202e};evil()\\u{2066}${" ".repeat(400)}far()`]);
  expect(await page.locator(".lines").evaluate((block) => block.scrollWidth <= block.clientWidth)).toBe(true);
  expect(await page.locator("#injected").count()).toBe(0);
  await settled();
  await page.getByRole("button", { name: "Approve" }).click();
  expect(await result).toBe(`server ${JSON.stringify({ command: code, reason: markup })}`);

  for (const view of ["Log", "Overview", "Tools"]) {
    await page.getByRole("navigation", { name: "Views" }).getByText(view).click();
    await page.getByRole("heading", { name: view, exact: true }).waitFor();
    if (view === "Log") await page.getByRole("link", { name: "a__echo" }).click();
    await shows(markup);
    expect(await page.locator("#injected").count()).toBe(0);
  }
});

test("follows agents, IDEs, tools and allowances live, through a stop of the daemon, in both themes", async () => {
  const { box, ide } = await withIde();
  const { page, terminal, shows } = await openPage(box);
  const section = (name) => page.getByRole("region", { name });
  await page.keyboard.press("3");
  const late = await box.agent({ name: "latecomer", args: ["--read-only"] });
  await section("Agents").getByText("latecomer (read-only)").waitFor();
  await late.close();
  await page.getByText("latecomer").waitFor({ state: "detached" });
  await ide.open(box.repository("wiki"));
  await section("Projects").getByText("~/wiki").waitFor();

  await rigctlAtTerminal(box, ["allow", "some_tool"]);
  await page.getByRole("button", { name: "Revoke" }).click();
  await page.getByText("some_tool").waitFor({ state: "detached" });
  expect((await box.rigctlJson(["allow"])).allowances).toEqual([]);

  await section("IDEs").getByRole("row", { name: "steroid" }).getByRole("link").click();
  await page.locator("summary", { hasText: EXECUTE }).click();
  await shows('"task_id"');
  expect(await page.locator("summary", { hasText: "read_file" }).count()).toBe(0);

  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  expect(await background()).toBe("rgb(246, 247, 249)");
  await page.emulateMedia({ colorScheme: "dark" });
  expect(await background()).toBe("rgb(15, 17, 21)");
  await page.getByRole("button", { name: "Theme" }).click();
  await until("the user's choice wins", async () => (await background()) === "rgb(246, 247, 249)");

  await box.rigctl(["stop"]);
  await shows("The daemon is not running");
  expect(box.daemonPids()).toEqual([]);
  await box.rigctl(["start"]);
  await shows(/^rigd \d/);
  terminal.type("\x03");
  await shows("this page is out of date");
});
