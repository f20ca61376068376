import { writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { until } from "../support/until.ts";

async function withJob(tool = "write_gated") {
  const box = sandbox();
  const server = await startMcpServer(box);
  box.configure({ jobAfterMs: 1000, endpoints: [{ id: "a", url: server.url }] });
  const agent = await box.agent();
  await agent.untilListed("a__echo");
  const input = { until: box.path("gate") };
  const { id, response } = agent.send("tools/call", { name: `a__${tool}`, arguments: input });
  const pending = (await response).result.content[0].text;
  await server.untilCalled(tool);
  const job = { job_id: /^job_id: (\w+)$/m.exec(pending)[1] };
  return { box, server, agent, input, id, pending, job, finish: () => writeFileSync(input.until, "") };
}

test("a slow call goes on as a job, which the same call joins and a late cancel leaves alone", async () => {
  const { box, server, agent, input, id, pending, job, finish } = await withJob();
  expect(pending).toMatch(/^Error \[pending\]:.*waits for endpoint a to finish.*still running.*do not repeat/s);
  agent.notify("notifications/cancelled", { requestId: id });
  expect(await agent.text("a__write_gated", input)).toContain(`job_id: ${job.job_id}`);
  expect(await agent.text("wait_for_job", job)).toContain(`job_id: ${job.job_id}`);
  expect((await box.rigctlJson(["jobs"])).jobs).toMatchObject([
    { id: job.job_id, tool: "a__write_gated", state: "running" },
  ]);
  expect(await (await box.agent()).text("wait_for_job", job)).toMatch(/^Error \[outcome_unknown\]: There is no job/);

  finish();
  await until("the job has finished", async () => (await box.rigctlJson(["jobs"])).jobs[0].state === "finished");
  expect(await agent.text("a__write_gated", input)).toMatch(/^server done\nThis is the result of job .* not run again/);
  expect(await agent.text("wait_for_job", job)).toBe("server done");
  expect(server.calls("write_gated")).toHaveLength(1);
  expect(server.events("cancelled")).toEqual([]);
  expect(agent.notifications("notifications/progress")).toEqual([]);

  await agent.call("a__write_gated", input);
  await server.untilCalled("write_gated", 2);
});

test("a finished read is asked again rather than joined, since its answer may be stale", async () => {
  const { box, server, agent, input, finish } = await withJob("read_gated");
  finish();
  await until("the job has finished", async () => (await box.rigctlJson(["jobs"])).jobs[0].state === "finished");
  await agent.call("a__read_gated", input);
  await server.untilCalled("read_gated", 2);
  expect(server.calls("read_gated")).toHaveLength(2);
});

test("cancel_job reaches the server, and says that the call had started", async () => {
  const { server, agent, job } = await withJob();
  expect(await agent.text("cancel_job", job)).toContain("may have taken effect");
  await until("the server sees the cancel", () => server.events("cancelled").length === 1);
  expect(await agent.text("wait_for_job", job)).toMatch(/^Error \[cancelled\].*may or may not have run/s);
});

test("a job does not survive its daemon, and rigctl waits instead of getting one", async () => {
  const { box, server, agent, input, job, finish } = await withJob();
  await box.killDaemon();
  expect(await agent.text("wait_for_job", job)).toMatch(/^Error \[outcome_unknown\]/);

  const command = box.rigctl(["call", "a__write_gated", "--args", JSON.stringify(input)]);
  await server.untilCalled("write_gated", 2);
  // This later call becoming a job shows that the command's would have by now.
  expect(await agent.text("a__read_gated", input)).toMatch(/^Error \[pending\]/);
  finish();
  expect(await command).toEqual({ code: 0, stdout: "server done\n", stderr: "" });
});
