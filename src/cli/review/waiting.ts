import type { JsonObject } from "../../common/json.ts";
import { scriptOf } from "../../common/review/script.ts";
import type { WaitingCall } from "../../common/review/waiting-call.ts";
import { OversightService, type Review } from "../../gen/rig/v1/oversight_pb.ts";
import type { DaemonConnection } from "../connection.ts";

export type WatchedCall = WaitingCall & Pick<Review, "backendGone">;

export function waitingCall({ $typeName, $unknown, argumentsJson, ...review }: Review): WatchedCall {
  const input: JsonObject = JSON.parse(argumentsJson);
  const { reason, code } = scriptOf(input);
  return { ...review, reason, code, arguments: input };
}

export async function listWaiting(daemon: DaemonConnection): Promise<WatchedCall[]> {
  const calls: WatchedCall[] = [];
  for await (const { event } of daemon.stream(OversightService.method.watchReviews, {})) {
    if (event.case !== "added") break;
    calls.push(waitingCall(event.value));
  }
  return calls;
}
