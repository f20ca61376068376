import type { VNode } from "preact";
import type { LoggedCall } from "../../common/review/call-log/format.ts";
import type { PageCall } from "../../common/review/page-state.ts";
import { visibleLine } from "../../common/visible.ts";
import { type Live, useFetched } from "../api.ts";
import { Notice } from "../parts/basics.tsx";

const RESTART = "The daemon stopped while it waited. If its agent sends it again, it comes back here.";

function fateOf({ decision, by, outcome }: LoggedCall): string {
  if (decision === "expired") return "Nobody answered it in time.";
  if (decision !== "withdrawn") return `It was ${decision}${by ? ` (${by})` : ""}.`;
  return outcome === "daemon_unavailable" ? RESTART : "Its agent cancelled it, or left.";
}

interface GoneProps {
  call: PageCall;
  live: Live;
  onLeave(next: PageCall | undefined): void;
}

/** What became of a call that no longer waits, and the way on. */
export function Gone({ call, live, onLeave }: GoneProps): VNode {
  const { value: logged } = useFetched<LoggedCall>(`call?id=${encodeURIComponent(call.id)}`, live.logRevision);
  const moved = live.waiting.find((each) => each.fingerprint === call.fingerprint && each.backend !== call.backend);
  const fate = moved ? "It waits again, for another backend." : logged ? fateOf(logged) : live.outage && RESTART;
  return (
    <Notice tone="warn">
      <span>
        <strong>This call has gone.</strong> {visibleLine(fate ?? "")}
      </span>
      <button type="button" class="small" onClick={() => onLeave(moved)}>
        {moved ? "Show it" : live.waiting.length > 0 ? "Show the next call" : "Close"}
      </button>
    </Notice>
  );
}

/** A warning if the backend that a waiting call is meant for is no longer there. */
export function BackendGone({ call, live: { daemon } }: { call: PageCall; live: Live }): VNode | null {
  const there = daemon?.backends.some(({ name, state }) => name === call.backend && state !== "lost");
  if (!daemon || !call.backend || there) return null;
  return (
    <Notice tone="warn">
      {visibleLine(call.product)} has quit or does not answer. If you approve and another backend can take the call, you
      are asked again. If none can, it fails.
    </Notice>
  );
}
