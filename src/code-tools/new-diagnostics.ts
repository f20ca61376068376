import type { Diagnostic } from "./provider.ts";
import { filterPaced, groupPaced } from "./tree/pace.ts";

export type DiagnosticKey = (diagnostic: Diagnostic, isEarlier: boolean) => string;

/** Those of `now` that have no counterpart in `before`. Each key pairs up what the ones before it left over. */
export async function newAmong(
  now: readonly Diagnostic[],
  before: readonly Diagnostic[],
  keys: readonly DiagnosticKey[],
): Promise<Diagnostic[]> {
  let [fresh, earlier] = [[...now], [...before]];
  for (const key of keys) {
    const unpaired = await groupPaced(earlier, (each) => key(each, true));
    fresh = await filterPaced(fresh, (each) => !unpaired.get(key(each, false))?.pop());
    earlier = [...unpaired.values()].flat();
  }
  return fresh;
}

export const isError = ({ severity }: Diagnostic): boolean => severity === "error";
