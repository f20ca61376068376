import { chmodSync, lstatSync, readdirSync, readFileSync, readlinkSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import which from "which";
import { TestAgent } from "../support/agent.ts";
import { sandbox } from "../support/fixture.ts";
import { doubleScript } from "../support/package.ts";

/** A user whose PATH is ~/bin alone, so that no agent or service manager of the machine's is found. */
export function user({ agents = [], ...options } = {}) {
  const box = sandbox(options);
  box.env.PATH = box.files("bin");
  for (const name of ["git", "ps", "script"]) symlinkSync(which.sync(name), box.path("bin", name));
  for (const name of agents) addProgram(box, name, "exit 0");
  return box;
}

export function addProgram(box, name, body) {
  box.files("bin", { [name]: `#!/bin/sh\n${body}\n` });
  chmodSync(box.path("bin", name), 0o755);
}

export function addServiceManager(box, program) {
  addProgram(box, program, `exec '${process.execPath}' '${doubleScript("service-manager")}' ${program} "$@"`);
}

/** The files, links and folders of a home with their modes, less rig's own. */
export function snapshot(box, folder = "") {
  const entries = readdirSync(box.path(folder))
    .map((name) => join(folder, name))
    .filter((path) => ![".rig", "manager"].includes(path));
  const describe = (path) => {
    const stats = lstatSync(box.path(path));
    if (stats.isSymbolicLink()) return { [path]: `-> ${readlinkSync(box.path(path))}` };
    if (stats.isDirectory()) return { [path]: "folder", ...snapshot(box, path) };
    return { [path]: `${stats.mode.toString(8)} ${readFileSync(box.path(path), "latin1")}` };
  };
  return Object.assign({}, ...entries.map(describe));
}

/** Starts an entry's command as a client would. */
export function agentFrom(box, { command, args = [], env }) {
  return new TestAgent(box.spawn(command, args, { env })).initialize();
}
