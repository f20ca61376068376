import { isDeepStrictEqual } from "node:util";
import type { WaitingCall } from "../../common/review/waiting-call.ts";
import { backendGoneNotice } from "./render.ts";
import type { WatchedCall } from "./waiting.ts";
import type { QueueWatch } from "./watch.ts";

const contentOf = (call: WaitingCall): unknown[] => [
  call.agent,
  call.share,
  call.project,
  call.projectPath,
  call.tool,
  call.arguments,
];

/** The call that the user is looking at, followed as it leaves the queue and comes back under a new id. */
export class ShownCall {
  /** Undefined while it is not in the queue. */
  current: WatchedCall | undefined;
  /** Those that waited beside it. One of them may read the same, and is still another call. */
  private others = new Set<string>();
  private outlivedDaemon = false;

  constructor(
    /** As it was printed. */
    public shown: WatchedCall,
    private readonly queue: QueueWatch,
  ) {
    this.follow();
  }

  follow(): void {
    const { calls, state } = this.queue;
    const isReturned = (call: WaitingCall): boolean =>
      !this.others.has(call.id) && isDeepStrictEqual(contentOf(call), contentOf(this.shown));
    this.current = calls.get((this.current ?? this.shown).id) ?? [...calls.values()].find(isReturned);
    if (this.current) this.others = new Set([...calls.keys()].filter((id) => id !== this.current?.id));
    this.outlivedDaemon = !this.current && (this.outlivedDaemon || state === "gone");
  }

  /** What stands in the way of an ordinary answer, if anything. */
  get trouble(): string | undefined {
    const { current, shown, queue } = this;
    if (queue.state === "hung")
      return "rig's daemon does not answer. `rigctl restart` replaces it, and the call waits on.";
    if (queue.state === "gone") return "rig's daemon has gone. If it restarts, the call comes back; your edit is kept.";
    if (this.outlivedDaemon)
      return "rig's daemon has restarted, and the call is not back yet. Skip to go on without it.";
    if (!current)
      return `Call ${shown.id} no longer waits: it was answered elsewhere, expired, or its agent left. Skip to go on.`;
    return current.backendGone ? backendGoneNotice(current) : undefined;
  }
}
