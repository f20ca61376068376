import { RigError } from "./errors.ts";
import { LIMITS } from "./limits.ts";

/** Refuses a call's arguments if they could not be passed on as they were meant. */
export function checkArguments(value: unknown, room: number = LIMITS.requestDepth): void {
  // From 1e21 on, a number is written with an exponent and claims no last digit.
  if (typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && Math.abs(value) < 1e21) {
    throw new RigError("invalid_arguments", `A number near ${value} has more digits than rig can pass on exactly.`, {
      next: "Give it as a string, or give a smaller one.",
    });
  }
  if (typeof value !== "object" || value === null) return;
  if (room === 0) {
    const message = `The arguments are nested more than ${LIMITS.requestDepth} levels deep.`;
    throw new RigError("limit_exceeded", message, { next: "Flatten them." });
  }
  for (const member of Object.values(value)) checkArguments(member, room - 1);
}
