import { expect, test } from "vitest";
import { snapshot, trust, withIdes } from "../ides/support.ts";
import { FULL, probedDaemon, SEED, seeded, TIMEOUT } from "./support.ts";

/** Runs a command to its end under a daemon that counts the steps of its writes, then again for each step with a kill in it. */
async function killInEachStep(box, { files, command, afterWhole, afterKill, sample }) {
  await box.rigctl(["stop"]);
  const whole = await probedDaemon(box, { KILL_IN: files });
  expect((await box.rigctl(command)).code).toBe(0);
  await box.rigctl(["stop"]);
  await whole.ended;
  await afterWhole();
  const steps = Array.from({ length: whole.steps() }, (_, index) => index + 1);
  const random = seeded();
  const chosen = FULL ? steps : Array.from({ length: sample }, () => steps.splice(random(steps.length), 1)[0]);
  for (const step of chosen) {
    await box.rigctl(["stop"]);
    const daemon = await probedDaemon(box, { KILL_IN: files, KILL_AT: String(step) });
    await box.rigctl(command);
    expect(await daemon.ended).toBe("SIGKILL");
    await afterKill(`killed in step ${step}`);
  }
  console.info({ command, steps: whole.steps(), kills: chosen.length });
  expect(chosen.length).toBeGreaterThanOrEqual(sample);
}

test(
  `a kill in any step of provisioning leaves each file old or new, and an undo the old (seed ${SEED})`,
  TIMEOUT,
  async () => {
    const { box, ide } = withIdes([{ mcp: { enableMcpServer: undefined } }]);
    await trust(box, box.files("shop"));
    const settings = () =>
      Object.fromEntries(Object.entries(snapshot(ide.folders.config)).filter(([name]) => name.endsWith(".xml")));
    const before = settings();
    let after: Record<string, string>;
    const undo = async (when) => {
      await box.rigctlJson(["provision", "--undo", "--yes"]);
      expect(settings(), when).toEqual(before);
    };
    await killInEachStep(box, {
      files: "/options/|/edits/|-journal\\.json|provisioning\\.json",
      command: ["provision", "--yes"],
      sample: 4,
      afterWhole() {
        after = settings();
        expect(Object.keys(after)).toHaveLength(3);
        return undo("after the whole");
      },
      afterKill(when) {
        for (const name of Object.keys(after)) expect([before[name], after[name]], when).toContain(settings()[name]);
        return undo(when);
      },
    });
  },
);

test(`a kill in any step of saving the registry leaves the old names or the new (seed ${SEED})`, TIMEOUT, async () => {
  const { box } = withIdes([]);
  const registry = box.path(".rig/state/registry.json");
  const meet = (folder) => ["call", "search_ide_tools", "--project", box.files(folder)];
  await box.rigctl(meet("work/shop"));
  const before = box.read(registry);
  let after: string;
  const reset = async () => {
    await box.rigctl(["stop"]);
    box.files(".rig/state", { "registry.json": before, "registry-copy.json": before });
  };
  await killInEachStep(box, {
    files: "registry\\.json",
    command: meet("play/shop"),
    sample: 3,
    afterWhole() {
      after = box.read(registry);
      expect(after).toContain("shop~play");
      return reset();
    },
    async afterKill(when) {
      expect([before, after], when).toContain(box.read(registry));
      const { projects } = await box.rigctlJson(["projects"]);
      expect(projects, when).toContainEqual(
        expect.objectContaining({ project_name: "shop", path: box.path("work/shop") }),
      );
      await reset();
    },
  });
});
