import pLimit from "p-limit";

/** After this many tries a read waits for its turn among the edits, or a stream of them would starve it. */
const READS_BESIDE_EDITS = 3;

/** Orders the code tools' calls in one folder: edits take turns, and no read sees half of one. */
export class EditTurns {
  readonly edit = pLimit(1);
  /** Resolves when it has ended. */
  private lastWrite: Promise<void> | undefined;

  noteWrite(writing: Promise<void>): void {
    this.lastWrite = writing.catch(() => {});
  }

  /** Runs a read beside all others. One that a write overlaps is run again. */
  async read<Value>(work: () => Promise<Value>): Promise<Value> {
    for (let tries = 0; tries < READS_BESIDE_EDITS; tries++) {
      const write = this.lastWrite;
      await write;
      const reading = work();
      await reading.catch(() => {});
      if (write === this.lastWrite) return reading;
    }
    return this.edit(work);
  }
}
