import { once } from "node:events";
import { expect, test } from "vitest";
import { listenersOf } from "../../src/daemon/system/listeners.ts";
import { environmentOf, isRunning, isSameProcess, ownProcess } from "../../src/daemon/system/processes.ts";
import { sandbox } from "../support/fixture.ts";
import { startListener } from "../support/listener.ts";

test("a process is known by its start, its command, its variables and its sockets, until it ends", async () => {
  const before = Date.now();
  const { child, ports } = await startListener(sandbox(), { NOTE: "a=b c" });
  const found = await ownProcess(child.pid);
  expect(found).toMatchObject({ pid: child.pid, parentPid: process.pid });
  expect(found.command[0]).toBe(process.execPath);
  expect(found.startedAt).toBeGreaterThan(before - 2000);
  expect(found.startedAt).toBeLessThan(Date.now() + 2000);
  expect((await environmentOf(child.pid)).NOTE).toBe("a=b c");
  expect(await listenersOf(child.pid)).toEqual(ports.map((port) => ({ host: "127.0.0.1", port })));
  expect([await isSameProcess(found), await isSameProcess({ ...found, start: "1" })]).toEqual([true, false]);

  child.kill("SIGKILL");
  await once(child, "exit");
  expect([isRunning(found), await ownProcess(child.pid), await listenersOf(child.pid)]).toEqual([false, undefined, []]);
  expect([await ownProcess(0), await ownProcess(-1)]).toEqual([undefined, undefined]);
});
