import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { RigError } from "../../common/errors.ts";
import { isObject, type JsonObject } from "../../common/json.ts";
import { inPackage } from "../../common/package.ts";
import { realPath } from "../../common/paths.ts";
import type { Problem } from "../../common/problem.ts";
import { readUserText } from "../../common/user-files/jsonc.ts";
import { writeUserFile } from "../../common/user-files/write.ts";
import { problemOf } from "../problems.ts";
import { type AgentClient, knownAgents } from "./agents.ts";
import { type Change, fileChange, launcherChange, type SetupNote, setupJournal, undoChange } from "./changes.ts";
import { placeOfEntry, shimArguments, startsLauncher, variablesOf, wantedEntry } from "./entry.ts";
import type { SetupReport } from "./report.ts";
import { changedKeys } from "./settings-file.ts";

/** Looks at one file as it is now, and says what should change in it. */
export type SetupStep = () => Change[];

export const launcherStep: SetupStep = () => launcherChange("rig-mcp", { kind: "launcher", subject: "rig" });

export function agentSteps(agents: readonly AgentClient[]): SetupStep[] {
  const skills = new Map(agents.flatMap(({ skills }) => (skills ? [[realPath(skills), skills] as const] : [])));
  return [
    ...agents.map((agent) => () => entryChange(agent)),
    ...[...skills.values()].map((folder) => () => skillChange(join(folder, "rig", "SKILL.md"))),
  ];
}

export function undoSteps(...kinds: SetupNote["kind"][]): SetupStep[] {
  const files = setupJournal().files(({ kind }) => kinds.includes(kind));
  return files.map((file) => () => [undoChange(file)]);
}

/** Entries that start the launcher and have no record, as after rig's folder was deleted. They would lead nowhere. */
export function unrecordedEntrySteps(): SetupStep[] {
  return knownAgents().map((agent) => () => {
    const recorded = setupJournal().files().map(realPath);
    const mentions = (file: string): boolean => mentionsShim(file) && !recorded.includes(realPath(file));
    if (!agent.files.some(mentions)) return [];
    const { settings, name, entry } = placeOfEntry(agent);
    if (!startsLauncher(entry)) return [];
    const { file, text: before } = settings;
    const apply = (): void => writeUserFile({ file, before, after: settings.withServer(name, undefined).text });
    return [{ subject: agent.name, action: "remove rig's entry", file, apply }];
  });
}

/** A file that setup never touched must not hold up an undo, whatever is wrong with it. */
function mentionsShim(file: string): boolean {
  try {
    return readUserText(file)?.includes("bin/rig-mcp") === true;
  } catch {
    return false;
  }
}

/** A step that fails is reported, and does not hold up the others. */
export function plan(steps: readonly SetupStep[]): SetupReport {
  const changes: Change[] = [];
  const problems: Problem[] = [];
  for (const step of steps) {
    try {
      changes.push(...step());
    } catch (error) {
      problems.push(problemOf(error));
    }
  }
  return { changes, problems };
}

/** Each step looks afresh: an agent may have saved its file since the plan, and two agents may share one by a link. */
export function carryOut(steps: readonly SetupStep[]): SetupReport {
  return plan(
    steps.map((step) => () => {
      const changes = step();
      for (const change of changes) change.apply();
      return changes;
    }),
  );
}

export function entryChange(agent: AgentClient): Change[] {
  const { settings, name, entry } = placeOfEntry(agent);
  const { file, serversKey } = settings;
  const earlier = isObject(entry) && shimArguments(entry) ? entry : undefined;
  if (entry !== undefined && !earlier) {
    throw new RigError("conflict", `${file} has a server named "${name}" that does not start rig-mcp directly.`, {
      next: "rig has left it alone. Rename or remove it, and run `rigctl setup` again.",
    });
  }
  const wanted = wantedEntry(agent, earlier);
  const changed = changedKeys(earlier ?? {}, wanted);
  if (changed.length === 0) return [];
  const before = existsSync(file) ? settings.text : undefined;
  const after = settings.withServer(name, wanted).text;
  const addedServers = !(serversKey in settings.value);
  const note: SetupNote = { kind: "entry", subject: agent.name, serversKey, name, earlier, addedServers };
  const variables = variablesOf(agent, wanted);
  const shown = (key: string): unknown => (wanted[key] === variables ? { RIG_HOME: variables.RIG_HOME } : wanted[key]);
  const detail: JsonObject = Object.fromEntries(changed.map((key) => [key, shown(key)]));
  return [
    {
      subject: agent.name,
      action: `${earlier ? "update" : "add"} ${serversKey}.${name}`,
      file,
      detail: JSON.stringify(detail),
      apply: () => setupJournal().apply({ file, before, after, note }),
    },
  ];
}

/** A skill that somebody else wrote or edited stays as it is. */
function skillChange(file: string): Change[] {
  if (readUserText(file) !== undefined && setupJournal().planUndo(file).after !== undefined) return [];
  const text = readFileSync(inPackage("skill", "rig", "SKILL.md"), "utf8");
  return fileChange(file, text, { kind: "skill", subject: "Skill" }, "the skill");
}
