import { expect, test } from "vitest";
import { fromLsof } from "../../src/daemon/system/listeners.ts";
import { fromPs, ownProcess } from "../../src/daemon/system/processes.ts";
import { sandbox } from "../support/fixture.ts";
import { startListener } from "../support/listener.ts";

test("ps and lsof, which macOS relies on, tell the same as /proc", async () => {
  const { child, ports } = await startListener(sandbox());
  const [told, known] = await Promise.all([fromPs(child.pid), ownProcess(child.pid)]);
  expect(told.parentPid).toBe(process.pid);
  expect(told.command.at(-1)).toBe("-Didea.config.path=/with space");
  expect(Math.abs(told.startedAt - known.startedAt)).toBeLessThan(2000);
  expect(new Set(await fromLsof(child.pid))).toEqual(new Set(ports.map((port) => ({ host: "127.0.0.1", port }))));
});
