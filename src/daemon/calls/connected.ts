import { type EndpointBackend, isRemote, type RemoteBackend } from "../model/backend.ts";
import type { Call } from "../model/call.ts";
import type { Registry } from "../model/host.ts";

/** Whether the backend that was chosen for a call has gone since, or has closed the call's project. */
export function hasLostBackend({ backend, project }: Call, registry: Registry): boolean {
  if (!backend) return false;
  const present = project && !isRemote(backend) ? registry.backendsOf(project.path) : registry.backends;
  return !present.includes(backend) || backend.state === "lost";
}

/** Has a call wait for an endpoint or a remote that is not connected yet. */
export async function connected(call: Call, backend: EndpointBackend | RemoteBackend): Promise<void> {
  if (backend.state === "ready") return;
  call.waitingFor(`${backend.product} to connect`);
  await backend.ready(call.signal);
}
