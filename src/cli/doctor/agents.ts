import { existsSync } from "node:fs";
import { isAbsolute, resolve } from "node:path";
import which from "which";
import { rigHome } from "../../common/home.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import type { Problem } from "../../common/problem.ts";
import { isShim, launchWords } from "../../config/server-entry.ts";
import { shortPath } from "../output.ts";
import { problemOf } from "../problems.ts";
import { type AgentClient, inHome, isPresent, knownAgents } from "../setup/agents.ts";
import { commandOf, placeOfEntry, settingsOf, shimArguments, startsLauncher, variablesOf } from "../setup/entry.ts";
import type { SettingsFile } from "../setup/settings-file.ts";
import type { Finding } from "./finding.ts";
import { checkLauncher } from "./launcher.ts";

export async function checkAgents(): Promise<Finding> {
  const launcher = await checkLauncher("rig-mcp", "Run `rigctl setup`.");
  const problems = [...(launcher.problems ?? [])];
  const notes = [...(launcher.notes ?? [])];
  const registered: string[] = [];
  const without: AgentClient[] = [];
  for (const agent of knownAgents().filter(isPresent)) {
    try {
      problems.push(...settingsOf(agent).flatMap(obsoleteProxies));
      const { settings, name, entry } = placeOfEntry(agent);
      if (!isObject(entry) || !launchWords(entry).some(isShim)) without.push(agent);
      else {
        registered.push(agent.name);
        const where = `${agent.name}'s entry "${name}" in ${shortPath(settings.file)}`;
        problems.push(...faultsOf(agent, entry, where));
        notes.push(...choicesOf(agent, entry, where));
      }
    } catch (error) {
      problems.push(problemOf(error));
    }
  }
  if (without.length > 0) {
    // With rig in one agent, the user may have left the others out on purpose.
    (registered.length === 0 ? problems : notes).push({
      code: "agent_not_set_up",
      message: `rig is not registered with ${without.map(({ name }) => name).join(", ")}.`,
      mend: `Run \`rigctl setup ${without.map(({ id }) => id).join(" ")}\`.`,
    });
  }
  return { summary: registered.join(", ") || "none has rig", problems, notes };
}

function faultsOf(agent: AgentClient, entry: JsonObject, where: string): Problem[] {
  const mend = `Run \`rigctl setup ${agent.id}\`.`;
  // It starts the shim somewhere else, as through ssh.
  if (!shimArguments(entry)) return [];
  const [command = "", ...args] = commandOf(entry);
  // The agent fills in `~` and variables by rules of its own.
  const missing =
    /^[~$]/.test(command) || which.sync(command, { nothrow: true })
      ? args.find((word) => isShim(word) && isAbsolute(word) && !existsSync(word))
      : command;
  if (missing) return [{ code: "entry_broken", message: `${where} starts ${missing}, which cannot be run.`, mend }];
  const home = resolve(String(variablesOf(agent, entry).RIG_HOME ?? inHome(".rig")));
  const message = `${where} leads to the daemon in ${home}, and this shell to the one in ${rigHome()}.`;
  return home === rigHome() ? [] : [{ code: "entry_other_home", message, mend: `Set RIG_HOME alike in both. ${mend}` }];
}

function choicesOf(agent: AgentClient, entry: JsonObject, where: string): Problem[] {
  if (entry.enabled === false || entry.disabled === true) {
    return [{ code: "entry_disabled", message: `${where} is switched off.`, mend: `Switch it on in ${agent.name}.` }];
  }
  const mend = `Run \`rigctl setup ${agent.id}\`.`;
  if (agent.takesGuard && startsLauncher(entry) && launchWords(entry).length === commandOf(entry).length) {
    return [{ code: "entry_unguarded", message: `${where} would fail if ${shortPath(rigHome())} were deleted.`, mend }];
  }
  const lacking = Object.keys(agent.defaults).filter((key) => key !== "type" && !(key in entry));
  const message = `${where} lacks ${lacking.join(" and ")}, so the model may not see rig's tools at first.`;
  return lacking.length === 0 ? [] : [{ code: "entry_incomplete", message, mend }];
}

function obsoleteProxies({ file, value, servers }: SettingsFile): Problem[] {
  // `claude mcp add` registers for the current project unless it is told otherwise.
  const projects = Object.values(isObject(value.projects) ? value.projects : {}).filter(isObject);
  const all = [servers, ...projects.map(({ mcpServers }) => mcpServers)].filter(isObject).flatMap(Object.entries);
  return all
    .filter(([, entry]) => launchWords(entry).some((word) => word.includes("@jetbrains/mcp-proxy")))
    .map(([name]) => ({
      code: "obsolete_proxy",
      message: `"${name}" in ${shortPath(file)} starts @jetbrains/mcp-proxy, which only serves the plugin of IDEs before 2025.2.`,
      mend: "Remove that entry: rig reaches the IDE's own server.",
    }));
}
