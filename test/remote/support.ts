import { copyFileSync } from "node:fs";
import { executable } from "../support/package.ts";
import { kill, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";

export const NEVER_ASK = { policy: { preset: "never_ask" } };

/** A remote's entry that reaches another sandbox's rig with no ssh between. */
export function remoteEntry(name, far, more = {}) {
  return { name, command: process.execPath, args: [executable("rig-mcp"), "--link"], env: { HOME: far.home }, ...more };
}

/** The shims through which other rigs reach this sandbox. */
export const linksInto = (far) =>
  processesWithHome(far.home).filter(({ command }) => /^\S*node \S+ --link$/.test(command));

export function cutLinksInto(far, signal: NodeJS.Signals = "SIGKILL") {
  for (const { pid } of linksInto(far)) kill(pid, signal);
}

export const projectsOf = async (agent) => (await agent.json("list_projects", { limit: 1000 })).projects;

/** Waits until an IDE answers for the project, and returns its listing. */
export function untilOpen(agent, name) {
  const isUp = ({ kind, state }) => kind !== "headless" && state === "ready";
  return until(`${name} is open`, async () =>
    (await projectsOf(agent)).find(({ project_name, backends }) => project_name === name && backends.some(isUp)),
  );
}

/** The shim, copied alone into a folder of the sandbox. */
export function copiedShim(box, folder = "opt") {
  const copy = `${box.files(folder)}/rig-mcp.cjs`;
  copyFileSync(executable("rig-mcp"), copy);
  return copy;
}
