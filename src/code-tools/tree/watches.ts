import { type FSWatcher, statfsSync, watch } from "node:fs";
import { basename } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";

/** ext2 to ext4, XFS, Btrfs, tmpfs, overlayfs, ZFS, F2FS and bcachefs, which no other machine writes to. */
const LOCAL_FILE_SYSTEMS = new Set([
  0xef53, 0x58465342, 0x9123683e, 0x01021994, 0x794c7630, 0x2fc12fc1, 0xf2f52010, 0xca451a4e,
]);
/** The kernel queues 16,384 events by default and drops the rest, of which Node says nothing. */
const SUSPECT_BURST = 2000;

/**
 * Watches single folders, where silence can be believed: on Linux an event is queued before the write that
 * caused it returns. chokidar will not do here, since it delays and merges events.
 */
export class Watches {
  /** Rises whenever events may have been lost. */
  floods = 0;
  private count = 0;
  private burst = 0;

  constructor(private readonly limit: () => number) {}

  /** Undefined if the folder cannot be watched reliably, and so must be read again for every call. */
  add(folder: string, onEvent: (mayBeGone: boolean) => void): FSWatcher | undefined {
    if (process.platform !== "linux" || this.count >= this.limit()) return undefined;
    try {
      if (!LOCAL_FILE_SYSTEMS.has(statfsSync(folder).type)) return undefined;
      const watcher = watch(folder, { persistent: false }, (event, name) => {
        if (this.burst === 0) setImmediate(() => this.endBurst());
        this.burst++;
        // The folder's own removal, which ends the watch, comes under its own name.
        onEvent(event === "rename" && name === basename(folder));
      });
      this.count++;
      return watcher.on("error", () => this.floods++).on("close", () => this.count--);
    } catch {
      return undefined;
    }
  }

  /** Resolves once every event that was queued before the call has been delivered. */
  async drained(): Promise<void> {
    // Between two turns lies one whole poll of the event loop, which empties the queue.
    await nextTurn();
    await nextTurn();
    this.endBurst();
  }

  private endBurst(): void {
    if (this.burst >= SUSPECT_BURST) this.floods++;
    this.burst = 0;
  }
}
