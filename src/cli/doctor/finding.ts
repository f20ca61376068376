import type { Problem } from "../../common/problem.ts";

/** What one check saw. */
export interface Finding {
  /** A few words for the check's own line. */
  readonly summary: string;
  readonly problems?: readonly Problem[];
  /** Worth knowing, but perhaps just what the user wants. They do not decide the exit code. */
  readonly notes?: readonly Problem[];
}

export function asProblemsIf(isProblem: boolean, found: readonly Problem[]): Omit<Finding, "summary"> {
  return isProblem ? { problems: found } : { notes: found };
}
