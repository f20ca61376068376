import { setTimeout as sleep } from "node:timers/promises";
import {
  closeAll,
  entriesFile,
  type OpenFile,
  openGenerations,
  readRange,
} from "../../common/review/call-log/files.ts";
import { type LogEntry, parseEntry } from "../../common/review/call-log/format.ts";
import { type LogFilter, Sieve } from "./filter.ts";
import { search } from "./read.ts";

const LOOK_EVERY_MS = 200;
/** No entry is longer than this, so the last whole line ends within it. */
const TAIL_BYTES = 16 * 1024;

/** The latest `limit` entries, then each batch of new ones, across rotations and restarts of the daemon. */
export async function* followEntries(filter: LogFilter, limit: number): AsyncGenerator<LogEntry[]> {
  const sieve = new Sieve(filter);
  // The last look's files stay open until the next, so that no new file can take one's inode.
  let seen = openWholeLines();
  try {
    yield search(seen, sieve, limit).entries;
    for (;;) {
      await sleep(LOOK_EVERY_MS);
      const files = openWholeLines();
      const added = files.toReversed().map((file) => {
        const readTo = seen.find(({ inode }) => inode === file.inode)?.size ?? 0;
        return readRange(file, readTo <= file.size ? readTo : 0, file.size).toString();
      });
      closeAll(seen);
      seen = files;
      const lines = added
        .join("")
        .split("\n")
        .filter((line) => sieve.mayBe(line));
      const entries = lines.flatMap((line) => parseEntry(line) ?? []).filter((entry) => sieve.passes(entry));
      if (entries.length > 0) yield entries;
    }
  } finally {
    closeAll(seen);
  }
}

/** The files, each without a last line that is still being written. */
function openWholeLines(): OpenFile[] {
  return openGenerations(entriesFile()).map((file) => {
    const start = Math.max(0, file.size - TAIL_BYTES);
    return { ...file, size: start + readRange(file, start, file.size).lastIndexOf("\n") + 1 };
  });
}
