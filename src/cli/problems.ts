import { toRigError } from "../common/errors.ts";
import type { Problem } from "../common/problem.ts";

/** For a command that reports a failure and carries on with the rest of its work. */
export function problemOf(error: unknown): Problem {
  const { code, message, next } = toRigError(error);
  return { code, message, mend: next };
}
