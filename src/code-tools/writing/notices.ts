import { Emitter } from "../../common/async.ts";
import { labelIn } from "../../common/paths.ts";
import type { Problem } from "../../common/problem.ts";
import { someOf } from "../render.ts";
import type { EditPlan, EditRecord } from "./record.ts";

/** By then every agent that was at work in the project has called again. */
const NEWS_FOR_MS = 10 * 60_000;

interface Notice extends Problem {
  /** Undefined if its record cannot be read. */
  readonly root: string | undefined;
  readonly until: number;
  /** The agents that have been told. */
  readonly told: WeakSet<object>;
}

/** What became of edits after their calls had ended, for the project's agents and for `rigctl status`. */
export class Notices {
  readonly added = new Emitter<Problem>();
  private readonly news = new Set<Notice>();
  /** By the edit's id. They last for as long as they are true. */
  private readonly faults = new Map<string, Notice>();

  /** `outcome` is the files that could not be told apart from another writer's change, for an edit that was undone. */
  recovered({ root, summary }: EditPlan, outcome: "whole" | readonly string[]): void {
    const entangled = outcome === "whole" ? [] : outcome.map((file) => labelIn(root, file));
    const fate = outcome === "whole" ? "It is in all of its files." : "rig has undone it.";
    const rest = entangled.length > 0 ? ` ${mayHoldPart(entangled)}` : "";
    this.tell(root, {
      code: "edit_interrupted",
      message: `An edit in ${root} was cut off (${summary}). ${fate}${rest}`,
      mend: outcome === "whole" ? "Do not repeat it." : "Make it again if it is still wanted.",
    });
  }

  rescued({ root, summary }: EditPlan, file: string, copy: string): void {
    this.tell(root, {
      code: "edit_collided",
      message: `Another program wrote to ${file} just as an edit did (${summary}), and the two do not merge.`,
      mend: `What the file lacks is kept as ${copy}; compare the two.`,
    });
  }

  stuck({ id, path, phase }: EditRecord, plan: EditPlan | undefined, cause: string): void {
    const edit = plan ? `An edit in ${plan.root} (${plan.summary})` : `The edit in ${path}`;
    const state = phase === "writing" ? "is in only some of its files" : "could not be cleared away";
    const problem = {
      code: "edit_stuck",
      message: `${edit} ${state}: ${cause}.`,
      mend: "Mend that. rig tries again before each answer of a code tool.",
    };
    if (this.faults.get(id)?.message !== problem.message) this.added.emit(problem);
    this.faults.set(id, { ...problem, root: plan?.root, until: Number.POSITIVE_INFINITY, told: new WeakSet() });
  }

  /** Forgets the faults of all edits but these. */
  keepStuck(ids: readonly string[]): void {
    for (const id of this.faults.keys()) if (!ids.includes(id)) this.clear(id);
  }

  clear(id: string): void {
    this.faults.delete(id);
  }

  /** The sentences that this agent has not had yet. */
  take(root: string, agent: object): string[] {
    const fresh = this.current().filter((notice) => notice.root === root && !notice.told.has(agent));
    for (const { told } of fresh) told.add(agent);
    return fresh.map(({ message, mend }) => `${message} ${mend}`);
  }

  problems(): Problem[] {
    return this.current().map(({ code, message, mend }) => ({ code, message, mend }));
  }

  private tell(root: string, problem: Problem): void {
    this.news.add({ ...problem, root, until: Date.now() + NEWS_FOR_MS, told: new WeakSet() });
    this.added.emit(problem);
  }

  private current(): Notice[] {
    for (const notice of this.news) if (notice.until < Date.now()) this.news.delete(notice);
    return [...this.faults.values(), ...this.news];
  }
}

export function mayHoldPart(labels: readonly string[]): string {
  return `Another writer has changed the same lines in ${someOf(labels)}, which may hold part of the edit.`;
}
