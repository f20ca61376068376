import { writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { NEVER_ASK, remoteEntry, untilOpen } from "../remote/support.ts";
import { sandbox } from "../support/fixture.ts";
import { installAs } from "../support/install.ts";
import { kill } from "../support/processes.ts";
import { approveWaiting, untilBack, untilWaiting, waitingCalls } from "../support/review.ts";
import { until } from "../support/until.ts";
import { EXECUTE, script, withEndpoint, withIde } from "./setting.ts";

const ENDS = {
  "a restart": (box) => box.rigctl(["restart"]),
  "a kill": (box) => box.killDaemon(),
  "a hang that `rigctl restart` ends": (box) => {
    kill(box.daemonPids()[0], "SIGSTOP");
    return box.rigctl(["restart"]);
  },
  "an upgrade": (box) => box.agent({ install: installAs(box, "99.0.0") }),
};

const GATED = { policy: { rules: [{ action: "ask", tool: "a__write_gated" }] } };

const jobIn = (text) => ({ job_id: /job_id: (\w+)/.exec(text)[1] });

const resultOf = (agent, job) =>
  until("the job has ended", async () => {
    const text = await agent.text("wait_for_job", job);
    return !text.startsWith("Error [pending]") && text;
  });

describe.each(Object.entries(ENDS))("through %s", (_name, end) => {
  test("a call waits for review, and then runs once", async () => {
    const { box, agent, ran } = await withIde();
    const result = agent.text(EXECUTE, script("once()"));
    const [call] = await untilWaiting(box);
    await end(box);
    await untilBack(box, call);
    expect(ran()).toEqual([]);
    await approveWaiting(box);
    expect(await result).toContain("ran once()");
    expect(ran()).toEqual(["once()"]);
    expect(agent.received.filter(({ method }) => !method?.startsWith("notifications/"))).toEqual([]);
  });

  test("a job waits for review under the id that its agent has", async () => {
    const { box, server, agent } = await withEndpoint({ jobAfterMs: 300 });
    const job = jobIn(await agent.text("a__echo", { code: "x" }));
    const result = resultOf(agent, job);
    const [call] = await untilWaiting(box);
    await end(box);
    await untilBack(box, call);
    await approveWaiting(box);
    expect(await result).toBe('server {"code":"x"}');
    expect(server.calls("echo")).toHaveLength(1);
  });
});

test("a call waits through one kill after another", async () => {
  const { box, agent } = await withEndpoint();
  const result = agent.text("a__echo");
  let [call] = await untilWaiting(box);
  for (let kills = 0; kills < 3; kills++) {
    await box.killDaemon();
    call = await untilBack(box, call);
  }
  await approveWaiting(box);
  expect(await result).toBe("server {}");
});

test.each([
  ["call", 50_000],
  ["job", 200],
])("an approved %s that was running at a kill is not sent again", async (kind, jobAfterMs) => {
  const { box, server, agent } = await withEndpoint({ ...GATED, jobAfterMs });
  const first = agent.text("a__write_gated", { until: box.path("gate") });
  const job = kind === "job" && jobIn(await first);
  await approveWaiting(box);
  await server.untilCalled("write_gated");
  await box.killDaemon();
  writeFileSync(box.path("gate"), "");
  expect(await (job ? resultOf(agent, job) : first)).toMatch(/^Error \[outcome_unknown\]/);
  await agent.text("a__echo");
  expect(await waitingCalls(box)).toEqual([]);
  expect(server.calls("write_gated")).toHaveLength(1);
});

test("an approved call does not run before its shim knows, so a kill then cannot have it run twice", async () => {
  const { box, server, agent } = await withEndpoint(GATED);
  const other = await box.agent();
  const result = agent.text("a__write_gated", { until: box.home });
  await untilWaiting(box);
  agent.child.kill("SIGSTOP");
  await approveWaiting(box);
  await other.text("a__echo");
  await box.killDaemon();
  agent.child.kill("SIGCONT");
  expect(await result).toMatch(/^Error \[outcome_unknown\]/);
  expect(server.calls("write_gated")).toEqual([]);
});

test.each([
  ["rejected", ({ box, job }) => box.rigctl(["reject", job.job_id])],
  ["cancelled", ({ agent, job }) => agent.text("cancel_job", job)],
  ["dropped by `rigctl stop`", ({ box }) => box.rigctl(["stop"]).then(() => box.rigctl(["start"]))],
])("a job that was %s does not come back", async (_name, end) => {
  const { box, agent } = await withEndpoint({ jobAfterMs: 200 });
  const job = jobIn(await agent.text("a__echo"));
  await end({ box, agent, job });
  await resultOf(agent, job);
  await box.rigctl(["restart"]);
  expect(await agent.text("wait_for_job", job)).toContain("There is no job");
  expect(await waitingCalls(box)).toEqual([]);
});

test("a remote's call waits through a restart of the remote's daemon", async () => {
  const { box: far, ran } = await withIde();
  const near = sandbox({ config: { ...NEVER_ASK, remotes: [remoteEntry("box", far)] } });
  const agent = await near.agent();
  await untilOpen(agent, "box/shop");
  const result = agent.text(EXECUTE, script("once()", { project_name: "box/shop" }));
  const [call] = await untilWaiting(far);
  await far.killDaemon();
  await untilBack(far, call);
  await approveWaiting(far);
  expect(await result).toContain("ran once()");
  expect(ran()).toEqual(["once()"]);
});

test.each([
  ["call", "a restart", 50_000],
  ["job", "a kill", 200],
])("a share's %s waits through %s", async (kind, end, jobAfterMs) => {
  const { box, ide, shop } = await withIde({ jobAfterMs });
  const guest = await box.agent({ args: ["--socket", (await box.rigctlJson(["share", shop])).socket] });
  const first = guest.text("execute_terminal_command", { command: "make" });
  const result = kind === "job" ? resultOf(guest, jobIn(await first)) : first;
  const [call] = await untilWaiting(box);
  await ENDS[end](box);
  expect(await untilBack(box, call)).toMatchObject({ share: "shop" });
  await approveWaiting(box);
  expect(await result).not.toMatch(/^Error/);
  expect(ide.calls("execute_terminal_command")).toHaveLength(1);
});
