const FIRST_PAUSE_MS = 250;
/** What dies sooner than this after each start must not be restarted in a tight loop. */
const STABLE_AFTER_MS = 15_000;

/** The timer for trying a connection again, with a pause that doubles while it keeps failing. */
export class Retry {
  private timer: NodeJS.Timeout | undefined;
  private pauseMs = FIRST_PAUSE_MS;
  private upSince: number | undefined;

  constructor(private readonly longestPauseMs: number) {}

  get isPending(): boolean {
    return this.timer !== undefined;
  }

  /** The connection is up. If it stays so for a while, the next pause is short again. */
  succeeded(): void {
    this.upSince = performance.now();
  }

  /** `lasting` is for a failure that only the user can mend. */
  schedule(attempt: () => void, lasting = false): void {
    if (this.upSince !== undefined && performance.now() - this.upSince > STABLE_AFTER_MS) this.pauseMs = FIRST_PAUSE_MS;
    if (lasting) this.pauseMs = this.longestPauseMs;
    this.upSince = undefined;
    this.cancel();
    this.timer = setTimeout(() => {
      this.timer = undefined;
      attempt();
    }, this.pauseMs);
    this.pauseMs = Math.min(this.longestPauseMs, this.pauseMs * 2);
  }

  cancel(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
  }
}
