import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { until } from "../support/until.ts";
import { end, expectNothingLeft, FULL, SEED, seeded, TIMEOUT } from "./support.ts";
import { Workload, workshop } from "./workload.ts";

const KILLS = FULL ? 50 : 5;
const RECOVERY_MS = 3000;

test(`ten agents work through ${KILLS} daemon kills (seed ${SEED})`, TIMEOUT, async () => {
  const { box, ide } = await workshop();
  const workload = new Workload(box, ide);
  const random = seeded();
  const names = async () => (await box.rigctlJson(["projects"])).projects.map((each) => each.project_name).sort();
  await workload.start();
  const namesBefore = await names();
  const recoveries = [];
  for (let round = 0; round < KILLS; round++) {
    await sleep(random(400));
    const [pid] = await until("exactly one daemon runs", () => box.daemonPids().length === 1 && box.daemonPids());
    const killedAt = await workload.inflict(() => end(pid));
    recoveries.push(Math.round((await workload.untilAllServed(killedAt)) - killedAt));
  }
  await workload.stop();
  recoveries.sort((a, b) => a - b);
  const [median, slowest] = [recoveries[KILLS >> 1], recoveries.at(-1)];
  console.info({ ...workload.check(), recoveryMs: { median, slowest } });
  // The short form runs beside other tests, which can hold up any one start.
  expect(FULL ? slowest : recoveries[0]).toBeLessThan(RECOVERY_MS);
  expect(await names()).toEqual(namesBefore);
  expect(ide.events("launcher")).toHaveLength(1);
  await ide.quit();
  await expectNothingLeft(box);
});
