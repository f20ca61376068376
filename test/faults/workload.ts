import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { withIdes } from "../ides/support.ts";
import { textOf } from "../support/agent.ts";
import { until } from "../support/until.ts";
import { seeded } from "./support.ts";

const AGENTS = 10;
const PROJECTS = ["shop", "blog", "api"];
let edits = 0;

/** An IDE with three projects, whose port moves at each start and whose calls take a moment. */
export async function workshop() {
  const { box, ide } = withIdes([{ movingPort: true }], { ides: { crashLoopLimit: 10_000 } });
  for (const name of PROJECTS) box.files(name, { start: `start of ${name}` });
  await ide.script("create_new_file", { delayMs: 30 });
  await ide.script("read_file", { delayMs: 10 });
  await ide.start(PROJECTS.map((name) => box.path(name)));
  return { box, ide };
}

/** Ten agents, each of which writes new files into its project and reads its latest one back, without a break. */
export class Workload {
  /** Every call: `kind`, `agent`, `project`, `file`, `sentAt`, and once answered `doneAt`, `text` and `failed`. */
  calls = [];
  /** When each fault began, and when its victim was known to be dead. */
  faults = [];
  private agents = [];
  private loops = [];
  private working = false;

  constructor(
    private box,
    private ide,
  ) {}

  async start() {
    const inProject = (_, index) => this.box.agent({ cwd: PROJECTS[index % PROJECTS.length] });
    this.agents = await Promise.all(Array.from({ length: AGENTS }, inProject));
    for (const agent of this.agents) await agent.untilListed("create_new_file");
    this.working = true;
    this.loops = this.agents.map((agent, index) => this.work(agent, index));
    await this.untilAllServed(0);
  }

  async stop() {
    this.working = false;
    await until("no call hangs", () => this.calls.every(({ doneAt }) => doneAt));
    await Promise.all(this.loops);
    await Promise.all(this.agents.map((agent) => agent.close()));
  }

  /** Returns when the fault began. `excuses` says afterwards whether calls can have been in flight to the victim. */
  async inflict(fault, excuses = () => true) {
    const from = performance.now();
    await fault();
    if (excuses()) this.faults.push({ from, to: performance.now() });
    return from;
  }

  /** Waits until each agent has had a success for a call sent after `time`, and returns when the last one came. */
  async untilAllServed(time) {
    const servedAt = () => {
      const later = this.calls.slice(this.calls.findLastIndex(({ sentAt }) => sentAt <= time) + 1);
      const times = this.agents.map(
        (_, at) => later.find((call) => call.agent === at && call.failed === false)?.doneAt,
      );
      if (times.every(Boolean)) return Math.max(...times);
      throw new Error(JSON.stringify(this.agents.map((_, at) => this.calls.findLast(({ agent }) => agent === at))));
    };
    return until("every agent is served", servedAt);
  }

  /** Holds what the agents were told against the IDE's own journal and the disk. */
  check() {
    const runs = new Map();
    for (const { project, input } of this.ide.calls("create_new_file")) {
      runs.set(input.pathInProject, [...(runs.get(input.pathInProject) ?? []), project]);
    }
    const wrong = [];
    for (const call of this.calls) {
      const { kind, project, file, sentAt, doneAt, text, failed } = call;
      const path = join(this.box.path(project), file);
      const ranIn = runs.get(file) ?? [];
      const faults =
        kind === "read"
          ? { "a read failed or was wrong": failed || text !== `L1: ${file} of ${project}` }
          : {
              "it ran twice": ranIn.length > 1,
              "it ran in another project": ranIn.some((each) => each !== this.box.path(project)),
              "its success did not happen":
                !failed && !(existsSync(path) && readFileSync(path, "utf8") === `${file} of ${project}`),
              "it failed otherwise than with outcome_unknown": failed && !text.startsWith("Error [outcome_unknown]"),
              "it failed while nothing was killed":
                failed && !this.faults.some(({ from, to }) => sentAt <= to && doneAt >= from),
            };
      wrong.push(...Object.keys(faults).flatMap((fault) => (faults[fault] ? { fault, ...call } : [])));
    }
    expect(wrong.slice(0, 10)).toEqual([]);
    const unknown = this.calls.filter(({ failed }) => failed);
    // Otherwise no kill met a call, and all of the above shows nothing.
    expect(unknown.length).toBeGreaterThan(0);
    return {
      calls: this.calls.length,
      unknown: unknown.length,
      reachedIde: unknown.filter(({ file }) => runs.has(file)).length,
    };
  }

  private async work(agent, index) {
    const random = seeded(index + 1);
    const project = PROJECTS[index % PROJECTS.length];
    let latest = "start";
    while (this.working) {
      const kind = random(2) === 0 ? "read" : "edit";
      const file = kind === "read" ? latest : `edit-${++edits}`;
      const call = { kind, agent: index, project, file, sentAt: performance.now() };
      this.calls.push(call);
      const named = random(2) === 0 ? { project_name: project } : {};
      const result = await (kind === "read"
        ? agent.call("read_file", { ...named, file_path: file })
        : agent.call("create_new_file", { ...named, pathInProject: file, text: `${file} of ${project}` }));
      Object.assign(call, { doneAt: performance.now(), text: textOf(result), failed: result.isError === true });
      if (!result.isError) latest = file;
      await sleep(random(30));
    }
  }
}
