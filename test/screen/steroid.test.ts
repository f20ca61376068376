import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startIde, untilServed } from "../support/jetbrains.ts";
import { approveWaiting, untilWaiting } from "../support/review.ts";

async function twoProjects(steroid, config = { policy: { preset: "never_ask" } }) {
  const box = sandbox({ config });
  const projects = [box.repository("shop"), box.repository("billing")];
  const ide = await startIde(box, { projects, steroid });
  const agent = await box.agent({ cwd: projects[0] });
  await untilServed(agent, "shop", steroid ? 2 : 1);
  return { box, ide, agent, shop: projects[0] };
}

test.for([
  ["text", "screenshot_execution_id"],
  ["bridge", "window_id"],
])("the window tools go through MCP Steroid's %s generation", async ([generation, target]) => {
  const { ide, agent, shop } = await twoProjects(generation);
  const { windows } = await agent.json("list_windows");
  const bounds = { x: 0, y: 0, width: 1200, height: 800 };
  expect(windows).toMatchObject([{ title: "shop – main", ide: "goland", kind: "main", focused: false, bounds }]);
  const { window_id } = windows[0];

  const { content } = await agent.call("take_screenshot");
  expect(JSON.parse(content[0].text)).toEqual(windows[0]);
  expect(content[1]).toMatchObject({ type: "image", mimeType: "image/png", data: expect.stringMatching(/^iVBOR/) });

  const [other] = (await agent.json("list_windows", { project_name: "billing" })).windows;
  expect(await agent.text("send_input", { window_id: other.window_id, sequence: "press:A" })).toMatch(
    /^Error \[not_found\]/,
  );
  expect(await agent.text("send_input", { window_id, sequence: "press:A, press:NOPE" })).toMatch(
    /^Error \[invalid_arguments\]/,
  );
  const sequence = "press:CTRL+N, type:Order";
  expect(await agent.text("send_input", { window_id, sequence })).toMatch(/^Sent 2 steps/);
  expect(ide.calls("steroid_input")).toMatchObject([
    { project: shop, input: { sequence, [target]: expect.any(String) } },
  ]);
});

test("input waits for review, and the turn passes on when its agent leaves", async () => {
  const { box, ide, agent, shop } = await twoProjects("bridge", {});
  const input = { window_id: (await agent.json("list_windows")).windows[0].window_id, sequence: "press:A" };
  const approved = async (by) => {
    const answer = by.text("send_input", input);
    await untilWaiting(box);
    const before = ide.calls("steroid_input").length;
    await approveWaiting(box);
    return [before, await answer];
  };
  const other = await box.agent({ cwd: shop });
  expect(await approved(agent)).toEqual([0, expect.stringMatching(/^Sent/)]);
  await agent.close();
  expect(await approved(other)).toEqual([1, expect.stringMatching(/^Sent/)]);
});

test("an agent behind a share sees no window", async () => {
  const { box, ide, agent } = await twoProjects("bridge");
  const { window_id } = (await agent.json("list_windows")).windows[0];
  const guest = await box.agent({ args: ["--socket", (await box.rigctlJson(["share", "shop"])).socket] });
  for (const tool of ["list_windows", "take_screenshot", "send_input"]) {
    expect(await guest.text(tool, tool === "send_input" ? { window_id, sequence: "press:A" } : {})).toMatch(/^Error/);
  }
  expect(ide.calls()).toEqual([]);
});

test("without Steroid or a display, the tools say what is missing", async () => {
  const { box, agent } = await twoProjects(undefined);
  expect(await agent.text("take_screenshot")).toMatch(/^Error \[unsupported\]: .*(no X11 display|macOS).*MCP Steroid/s);
  expect(await agent.text("list_windows", { project_name: box.repository("closed") })).toMatch(
    /^Error \[project_not_open\]/,
  );
});
