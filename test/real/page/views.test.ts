import { expect, test } from "vitest";
import { EXECUTE, withEndpoint, withIde } from "../../oversight/setting.ts";
import { rigctlAtTerminal } from "../../support/pty.ts";
import { until } from "../../support/until.ts";
import { openPage } from "./page.ts";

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
  await shows("daemon is not running");
  expect(box.daemonPids()).toEqual([]);
  await box.rigctl(["start"]);
  await shows(/^rigd \d/);
  terminal.type("\x03");
  await shows("this page is out of date");
});

/** The Log, after a read in each of `shop`, `blog` and `Workshop`. */
async function openLog() {
  const { box, ide, agent } = await withIde();
  await ide.open(box.repository("Workshop", { "main.go": "" }));
  await until("the IDE has it", async () => (await agent.text("list_projects")).includes("Workshop"));
  for (const project_name of ["shop", "blog", "Workshop"]) {
    await agent.call("read_file", { file_path: "main.go", project_name });
  }
  const opened = await openPage(box);
  const { page } = opened;
  await page.keyboard.press("2");
  await page.getByLabel("tool", { exact: true }).fill(" READ_file ");
  const lists = (...projects) =>
    expect.poll(() => page.locator("tbody td:nth-child(4)").allTextContents(), { timeout: 30_000 }).toEqual(projects);
  await lists("Workshop", "blog", "shop");
  return { ...opened, ide, agent, lists, project: page.getByLabel("project", { exact: true }) };
}

test("the Log finds part of a project's name in any case, and a whole name singles one out", async () => {
  const { project, lists } = await openLog();
  await project.fill("SHO");
  await lists("Workshop", "shop");
  await project.fill("Shop ");
  await lists("shop");
  await project.fill("w*p");
  await lists("Workshop");
});

test("after Esc a search box still shows its filter", async () => {
  const { page, project, lists } = await openLog();
  await project.fill("blog");
  await page.keyboard.press("Escape");
  await lists("blog");
  expect(await project.inputValue()).toBe("blog");
  await page.keyboard.press("4");
  const search = page.getByLabel("Search tools");
  await search.fill("steroid_execute");
  await page.keyboard.press("Escape");
  expect(await search.inputValue()).toBe("steroid_execute");
});

test("filters and the theme outlast a reload", async () => {
  const { page, shows, project, lists } = await openLog();
  await project.fill("shop");
  await page.getByLabel("class").selectOption("read");
  await page.getByRole("button", { name: "Theme" }).click();
  await page.reload();
  await shows("Theme: light");
  await lists("shop");
  expect([await project.inputValue(), await page.getByLabel("class").inputValue()]).toEqual(["shop", "read"]);
});

test("the Log shows why an IDE failed a read", async () => {
  const { page, shows, ide, agent } = await openLog();
  const content = [{ type: "text", text: "Locked\nby token=hunter-two" }];
  await ide.script("read_file", { result: { isError: true, content } });
  await agent.call("read_file", { file_path: "main.go" });
  await page.getByText("tool_error").click();
  await shows("by token=[masked]");
});

test("a call of another day is dated with its year", async () => {
  const { box, agent } = await withEndpoint({ policy: {} });
  await agent.call("a__echo");
  const { page } = await openPage(box, undefined, (page) => page.clock.setFixedTime("2099-01-01"));
  await page.keyboard.press("2");
  expect(await page.locator("tbody td").first().innerText()).toContain(String(new Date().getFullYear()));
});

test("an address with a stray % opens the Log", async () => {
  const { box } = await withEndpoint();
  const { page, shows } = await openPage(box);
  await page.goto(`${page.url()}#log/50%`);
  await shows('The log has no call "50%"');
});
