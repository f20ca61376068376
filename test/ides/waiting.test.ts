import { expect, test } from "vitest";
import { untilServed } from "../support/jetbrains.ts";
import { until } from "../support/until.ts";
import { withIdes } from "./support.ts";

test("nothing is launched for a folder with open projects inside, nor for a tool that the project's IDE lacks", async () => {
  const { box, ides } = withIdes([{}, { product: "pycharm", version: "2025.3" }], { config: { ideWaitMs: 300 } });
  const mono = box.repository("mono", { "api/a.go": "" });
  await ides[0].start([box.path("mono/api")]);
  await ides[1].start([box.files("old")]);
  const agent = await box.agent();
  await untilServed(agent, "api");
  await untilServed(agent, "old");
  expect(await agent.text("build_project", { project_name: mono })).toMatch(/ambiguous_project.*\n {2}api \(/s);
  expect(await agent.text("build_project", { project_name: "old" })).toMatch(/tool_unavailable.*open in PyCharm/);
  expect(ides.map((ide) => ide.events("launcher").length)).toEqual([1, 1]);
});

test("an edit that is cancelled while its IDE starts never runs, and the launch goes on", async () => {
  const { box, ide } = withIdes([{}], { config: { jobAfterMs: 300 } });
  await ide.start([box.repository("shop")]);
  const agent = await box.agent();
  await untilServed(agent, "shop");
  ide.configure({ startMs: 3000 });
  await ide.kill();
  const pending = await agent.text("create_new_file", { project_name: "shop", pathInProject: "late" });
  expect(pending).toContain("The call has not run yet.");
  await until("it is starting", () => ide.events("start").length === 2);
  await agent.call("cancel_job", { job_id: /job_id: (\w+)/.exec(pending)[1] });
  await untilServed(agent, "shop");
  await box.rigctlJson(["call", "get_project_modules", "--project", "shop"]);
  expect(ide.calls("create_new_file")).toEqual([]);
});

test("a worktree that rig opened leaves the list when it is deleted", async () => {
  const { box } = withIdes([{}]);
  box.repository("shop");
  const agent = await box.agent();
  const names = async () => (await agent.json("list_projects")).projects.map(({ project_name }) => project_name);
  expect(await agent.text("open_project", { path: box.worktree("shop", "fix") })).toContain("project_name: shop@fix");
  expect(await names()).toEqual(["shop@fix", "shop"]);
  box.git("shop", "worktree", "remove", box.path("fix"));
  expect(await names()).toEqual(["shop"]);
});
