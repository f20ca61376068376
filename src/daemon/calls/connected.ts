import type { Backend } from "../model/backend.ts";
import type { Call } from "../model/call.ts";

/** Has a call wait for an endpoint or a remote that is not connected yet. */
export async function connected(call: Call, backend: Backend): Promise<void> {
  if (backend.state === "ready") return;
  call.waitingFor(`${backend.product} to connect`);
  await backend.ready?.(call.signal);
}
