import { messageOf, RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import { mayHoldPart } from "../writing/notices.ts";
import type { Rewrite } from "../writing/plan.ts";
import { FileFault } from "../writing/transaction.ts";
import { WriteFailure } from "../writing/writer.ts";

/** Changes all of the files or none, and tells the agent why if none. */
export async function writeAll(inquiry: Inquiry, summary: string, rewrites: readonly Rewrite[]): Promise<void> {
  if (rewrites.length === 0) return;
  await inquiry.workspace.write(summary, rewrites, inquiry.signal).catch((failure) => {
    throw failure instanceof WriteFailure ? refusal(inquiry, failure) : failure;
  });
}

function refusal(inquiry: Inquiry, { cause, entangled, stuck }: WriteFailure): unknown {
  const told = (fault: unknown): string =>
    fault instanceof FileFault ? `${inquiry.label(fault.file)} ${fault.message}` : messageOf(fault);
  const isClean = !stuck && entangled.length === 0;
  if (isClean && !(cause instanceof FileFault)) return cause;
  const isConflict = cause instanceof FileFault && cause.isConflict;
  const outcome = stuck
    ? `The edit is in only some of its files, since ${told(stuck)}. rig undoes it once that is mended.`
    : isClean
      ? "Nothing was changed."
      : `The edit was undone. ${mayHoldPart(entangled.map((file) => inquiry.label(file)))}`;
  return new RigError(isConflict ? "conflict" : "invalid_file", `${told(cause)}. ${outcome}`, {
    ran: isClean ? "no" : "unknown",
    next: isConflict ? "Look at the file, then call again." : "Mend the cause, then call again.",
    cause,
  });
}
