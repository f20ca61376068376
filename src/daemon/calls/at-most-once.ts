import { setTimeout as sleep } from "node:timers/promises";
import { CHECK_BEFORE_REPEATING, outcomeUnknown, RigError, resultTooLarge } from "../../common/errors.ts";
import { LinkError, OversizeError, RpcError } from "../link/errors.ts";
import type { Backend } from "../model/backend.ts";
import type { Reply } from "../model/reply.ts";
import type { RunningCall } from "./running-call.ts";

/** The pause before each further try on a backend that still claims to be up. */
const RETRY_PAUSES_MS = [10, 100, 400];
const MAX_TRIES = 30;
/** A read that was running this often when its server went away may be what kills it. */
const MAX_LOST_READS = 4;

/** The backend went away while the call was in review, so it needs another. */
export const MOVED = Symbol("moved");

/** Makes the attempt again only if the call provably was not delivered, or only reads. */
export async function atMostOnce(call: RunningCall, attempt: () => Promise<Reply | typeof MOVED>): Promise<Reply> {
  let failing: Backend | undefined;
  let failures = 0;
  for (let tries = 1; ; tries++) {
    try {
      const reply = await attempt();
      if (reply !== MOVED) return reply;
    } catch (error) {
      call.signal.throwIfAborted();
      const server = call.backend?.product ?? "The backend";
      if (error instanceof RpcError) throw refusedBy(server, error);
      if (error instanceof OversizeError) throw resultTooLarge(`${server} answered, but ${error.message}.`);
      if (!(error instanceof LinkError)) throw error;
      if (error.delivered && call.class !== "read") {
        throw outcomeUnknown(`The connection to ${server} was lost during the call: ${error.message}.`, error);
      }
      call.delivered = false;
      if (error.delivered) call.lostReads++;
      // It outlived its agent only because it seemed to be under way.
      if (call.agent.left.aborted) call.abort("cancelled", "The agent left.");
      call.signal.throwIfAborted();
      failures = call.backend === failing ? failures + 1 : 0;
      failing = call.backend?.state === "lost" ? undefined : call.backend;
      const pause = RETRY_PAUSES_MS[failures];
      const isHopeless = call.lostReads >= MAX_LOST_READS || error.cause instanceof OversizeError;
      if (pause === undefined || tries >= MAX_TRIES || isHopeless) {
        const times = tries > 1 ? ` ${tries} times` : "";
        throw new RigError("backend_unavailable", `${server} failed the call${times}: ${error.message}.`, {
          next: error.advice ?? "Run `rigctl status` to see what is wrong.",
        });
      }
      await sleep(pause);
    }
  }
}

function refusedBy(server: string, error: RpcError): RigError {
  const beforeRunning = error.code === -32601 || error.code === -32602;
  return new RigError("backend_error", `${server} answered with error ${error.code}: ${error.message}`, {
    ran: beforeRunning ? "no" : "unknown",
    next: beforeRunning ? "Check the arguments with search_ide_tools." : CHECK_BEFORE_REPEATING,
  });
}
