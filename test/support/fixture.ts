import { onTestFinished } from "vitest";
import { Sandbox } from "./sandbox.ts";

/** A sandbox for the running test. A bug that the daemon survived fails the test. */
export function sandbox({ config, ...options } = {}) {
  const box = new Sandbox(options);
  if (config) box.configure(config);
  onTestFinished(async () => {
    const bugs = box
      .daemonLog()
      .split("\n")
      .filter((line) => /unexpectedly|unhandled rejection|"msg":"crashed"|a scan failed/.test(line));
    await box.dispose();
    if (bugs.length > 0) throw new Error(`The daemon logged a bug:\n${bugs.join("\n")}`);
  });
  return box;
}
