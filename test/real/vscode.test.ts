// One code-server serves all of these, so they run in order, and each leaves the editor usable.
import { afterAll, beforeAll, describe, expect } from "vitest";
import { codeTests } from "./vscode/code.ts";
import { Desk, SHOP } from "./vscode/desk.ts";
import { launchTests, restartTests } from "./vscode/life.ts";
import { scriptTests } from "./vscode/scripts.ts";
import { windowTests } from "./vscode/windows.ts";

const world = {};

beforeAll(async () => {
  const desk = new Desk();
  world.desk = desk;
  // Every other agent's execute calls wait for review, as they do by default.
  desk.configure({ jobAfterMs: 300_000, policy: { rules: [{ action: "allow", agent: "worker*" }] } });
  await desk.startDisplay();
  world.shop = desk.repository("shop", SHOP);
  world.agent = await desk.agent({ name: "worker", cwd: world.shop });
});

afterAll(async () => {
  const log = world.desk.daemonLog();
  await world.desk.dispose();
  expect(log).not.toMatch(/unexpectedly|unhandled rejection|"msg":"crashed"|a scan failed/);
});

describe("launching", () => launchTests(world));
describe("windows", () => windowTests(world));
describe("scripts", () => scriptTests(world));
describe("code tools", () => codeTests(world));
describe("restarts", () => restartTests(world));
