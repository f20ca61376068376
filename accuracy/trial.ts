import { delimiter } from "node:path";
import { Sandbox } from "../test/support/sandbox.ts";
import { type Declaration, declarationsOf, shuffled } from "./draws.ts";
import { TOOL_FOLDERS } from "./install.ts";
import type { Project } from "./projects.ts";
import { control, decide, judgeRename, type RenameResult } from "./renames.ts";
import { startRig } from "./rig.ts";
import { startSerena } from "./serena.ts";
import { judgeSignature, type SignatureResult } from "./signatures.ts";
import { Workspace } from "./workspace.ts";

export type Contestant = "rig" | "serena" | "control";

export interface Plan {
  seed: string;
  renames: number;
  signatures: number;
  contestants: readonly Contestant[];
  /** Follow each refusal for possible places with `include` and `exclude`. */
  decide?: boolean;
  /** The id of the only declaration to draw. */
  replay?: string;
}

export type Outcome = { project: Project; contestant: Contestant } & (
  | { declaration: Declaration; rename: RenameResult }
  | { declaration: Declaration; signature: SignatureResult }
  | { unavailable: string }
);

const open = new Set<Sandbox>();

/** Ends the daemons and servers of the trials that still run. */
export const abortTrials = (): Promise<unknown> => Promise.all([...open].map((box) => box.dispose()));

async function* play(workspace: Workspace, contestant: Contestant, plan: Plan): AsyncGenerator<Outcome> {
  const about = { project: workspace.project, contestant };
  const all = declarationsOf(workspace);
  const drawn = (seed: string) => (plan.replay ? all.filter(({ id }) => id === plan.replay) : shuffled(all, seed));
  const renames = drawn(plan.seed).slice(0, plan.renames);
  if (plan.replay && drawn(plan.seed).length === 0) throw new Error(`No declaration stands at ${plan.replay}.`);
  if (!plan.replay && renames.length < plan.renames) {
    console.error(`${workspace.project.name} has only ${renames.length} declarations to draw.`);
  }

  const rig = contestant === "rig" ? await startRig(workspace) : undefined;
  let rename = rig?.rename ?? control(workspace);
  try {
    if (contestant === "serena") rename = await startSerena(workspace);
  } catch (error) {
    yield { ...about, unavailable: (error as Error).message };
    return;
  }

  for (const declaration of renames) {
    const result = await judgeRename(workspace, rename, declaration);
    const decided = plan.decide ? await decide(workspace, rename, declaration, result) : undefined;
    yield { ...about, declaration, rename: { ...result, decided } };
  }
  if (!rig) return;
  const functions = drawn(`${plan.seed} signatures`).filter(({ addParameter }) => addParameter);
  for (const declaration of functions.slice(0, plan.signatures)) {
    yield { ...about, declaration, signature: await judgeSignature(workspace, rig.diagnose, declaration, all) };
  }
}

/** Each contestant gets a copy of its own, so that none meets another's servers or caches. */
export async function* trial(project: Project, plan: Plan): AsyncGenerator<Outcome> {
  for (const contestant of plan.contestants) {
    const box = new Sandbox({ env: { PATH: TOOL_FOLDERS.join(delimiter) } });
    open.add(box);
    try {
      yield* play(await Workspace.open(box, project), contestant, plan);
    } finally {
      await box.dispose();
      open.delete(box);
    }
  }
}
