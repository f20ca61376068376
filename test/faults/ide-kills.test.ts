import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { until } from "../support/until.ts";
import { end, expectNothingLeft, FULL, probedDaemon, SEED, seeded, TIMEOUT } from "./support.ts";
import { Workload, workshop } from "./workload.ts";

const KILLS = FULL ? 100 : 4;
/** In the full form, that is some 20 bytes a call. */
const GROWTH_BYTES = 200_000;

test(
  `ten agents work through ${KILLS} IDE kills, and the daemon keeps nothing of them (seed ${SEED})`,
  TIMEOUT,
  async () => {
    const { box, ide } = await workshop();
    const daemon = await probedDaemon(box);
    const random = seeded();
    const ports = new Set();
    const totals = [];
    const hadProjects = (pid) => () => ide.events("opened").some((event) => event.pid === pid);

    const faults = {
      /** rig launches it again. */
      crash: (workload) => workload.inflict(() => end(ide.pid)),
      async crashAgainWhileStarting(workload) {
        const { pid } = ide;
        ide.configure({ startMs: 300 });
        await workload.inflict(() => end(ide.pid));
        await until("it is starting again", () => ide.pid !== pid);
        ide.configure({ startMs: 0 });
        await workload.inflict(() => end(ide.pid), hadProjects(ide.pid));
      },
      async crashAndStartedByUser(workload) {
        await box.rigctl(["pause"]);
        await workload.inflict(() => end(ide.pid));
        await ide.start();
        await workload.untilAllServed(performance.now());
        await box.rigctl(["resume"]);
      },
      async restartedByUser(workload) {
        await workload.inflict(() => end(ide.pid, "SIGTERM"));
        await sleep(random(300));
        await ide.start();
      },
    };

    /** Each kind comes up in turn, at a seeded moment. Returns what the daemon holds once all is quiet again. */
    async function endure(rounds) {
      const workload = new Workload(box, ide);
      await workload.start();
      for (let round = 0; round < rounds; round++) {
        await sleep(random(150));
        await Object.values(faults)[round % 4](workload);
        await workload.untilAllServed(performance.now());
        ports.add((await ide.ports()).builtIn);
      }
      await workload.stop();
      totals.push(workload.check());
      await ide.kill();
      await box.rigctlJson(["projects"]);
      return { ...(await daemon.handles()), bytes: await daemon.dataBytes() };
    }

    // The first rounds load and compile all that the later ones use.
    const warm = await endure(FULL ? 20 : 4);
    const after = await endure(KILLS);
    console.info({ totals, ports: ports.size, starts: ide.events("start").length, warm, after });
    expect(ports.size).toBeGreaterThan(1);
    expect(ide.events("alarm")).toEqual([]);
    expect(after.bytes - warm.bytes).toBeLessThan(GROWTH_BYTES);
    await until("it holds no more descriptors and timers than before", async () => {
      const now = await daemon.handles();
      if (now.descriptors > warm.descriptors || now.timers > warm.timers)
        throw new Error(JSON.stringify({ warm, now }));
      return true;
    });
    await expectNothingLeft(box);
  },
);
