import { chmodSync } from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { until } from "../support/until.ts";
import { Desk, script } from "./vscode/desk.ts";

// No desktop editor can be installed here, so xmessage stands in for one that asks before it opens anything.
const EDITOR = `#!/bin/sh
[ "$1" = --new-window ] || exit 0
echo $$ > "$HOME/editor.pid"
exec xmessage -title "Import Settings" -geometry 300x200+200+100 -buttons Import:7 "Import your settings?"
`;

test("a dialog that blocks a launch is named, and can be seen and answered", async () => {
  const desk = new Desk();
  onTestFinished(() => desk.dispose());
  desk.configure({ policy: { preset: "never_ask" }, ides: { paths: ["~/codium"], launchTimeoutMs: 15_000 } });
  chmodSync(`${desk.files(".", { codium: EDITOR })}/codium`, 0o755);
  await desk.startDisplay();
  const shop = desk.repository("shop");
  const agent = await desk.agent({ cwd: shop });
  const opening = agent.text("open_project", { path: shop, ide: "codium" });

  // Every toolkit that an IDE is built with sets these two by itself.
  const id = await until("the dialog shows", () =>
    desk.xdotool("search", "--onlyvisible", "--name", "Import Settings"),
  );
  const set = (name, format, value) => desk.run("xprop", ["-id", id, "-f", name, format, "-set", name, value]);
  await set("_NET_WM_PID", "32c", desk.read("editor.pid").trim());
  await set("_NET_WM_WINDOW_TYPE", "32a", "_NET_WM_WINDOW_TYPE_DIALOG");
  expect(await opening).toMatch(/^Error \[launch_failed\].*It shows the dialog "Import Settings"/);

  expect((await agent.json("list_windows")).windows).toMatchObject([{ window_id: id, kind: "dialog", ide: "codium" }]);
  expect(await agent.json("take_screenshot")).toMatchObject({
    title: "Import Settings",
    bounds: { width: 300, height: 200 },
  });
  expect(await agent.text("send_input", { window_id: id, sequence: "click:Left@20,188" })).toMatch(/^Sent/);
  await until("the dialog has gone", async () => (await desk.xdotool("search", "--name", "Import Settings")) === "");
});

test("with no display, code-server opens two projects at once in a headless browser", async () => {
  const desk = new Desk();
  onTestFinished(() => desk.dispose());
  desk.configure({ jobAfterMs: 300_000, policy: { preset: "never_ask" } });
  const agent = await desk.agent();
  const opened = ["a&b #1", "bücher"].map(async (name) => {
    const path = desk.repository(name);
    expect(await agent.text("open_project", { path, ide: "code-server" })).toMatch(/^Opened/);
    expect(await script(agent, "return project.name", { project_name: path })).toBe(name);
    expect(await agent.text("list_windows", { project_name: path })).toMatch(
      /^Error \[unsupported\]: .* on no display/,
    );
  });
  await Promise.all(opened);
});
