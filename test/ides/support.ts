import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { sandbox } from "../support/fixture.ts";
import { installIde } from "../support/jetbrains.ts";
import { rigctlAtTerminal } from "../support/pty.ts";

/** The doubles open no window, so nothing ever connects to it. */
export const DESKTOP = { DISPLAY: ":4711" };

/** A sandbox with these doubles installed. rig knows no other IDE, whatever this machine has. */
export function withIdes(ides, { config = {}, ides: idesConfig = {}, env = DESKTOP, ...options } = {}) {
  const box = sandbox({ env, ...options });
  const installed = ides.map((each) => installIde(box, each));
  const configure = (more = {}, outer = {}) =>
    box.configure({
      policy: { preset: "never_ask" },
      ...config,
      ...outer,
      ides: { onlyPaths: true, paths: installed.map(({ folder }) => folder), ...idesConfig, ...more },
    });
  configure();
  return { box, ides: installed, ide: installed[0], configure };
}

export async function trust(box, path) {
  const { code, text } = await rigctlAtTerminal(box, ["trust", path]);
  if (code !== 0) throw new Error(text);
}

/** The text of every file under a folder, and null for each folder. */
export function snapshot(folder) {
  if (!existsSync(folder)) return undefined;
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true }).map((entry) => {
    const path = join(entry.parentPath, entry.name);
    return [path.slice(folder.length + 1), entry.isFile() ? readFileSync(path, "utf8") : null];
  });
  return Object.fromEntries(entries);
}

export const optionsFile = (ide, name) => join(ide.folders.config, "options", name);
export const readOptions = (ide, name) => readFileSync(optionsFile(ide, name), "utf8");

/** An IDE's tools are listed only once one has been seen. */
export async function learnTools(box, ide, agent) {
  await ide.start([box.files("elsewhere")]);
  await agent.untilListed("get_project_modules");
  await ide.close(box.path("elsewhere"));
  await ide.quit();
}
