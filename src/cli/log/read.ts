import { RigError } from "../../common/errors.ts";
import { mcpSocket } from "../../common/home.ts";
import { parseJson } from "../../common/json.ts";
import {
  blocksBackwards,
  closeAll,
  detailsFile,
  entriesFile,
  type OpenFile,
  openGenerations,
  readUnfinished,
} from "../../common/review/call-log/files.ts";
import {
  asDetails,
  type LogDetails,
  type LogEntry,
  type LoggedCall,
  parseEntry,
  type Unfinished,
} from "../../common/review/call-log/format.ts";
import { isListening } from "../../common/wire/dial.ts";
import { type LogFilter, Sieve } from "./filter.ts";

// The log is read from its files, so that it needs no daemon and a long search delays no agent.

export interface FoundEntries {
  /** Oldest first. */
  readonly entries: LogEntry[];
  /** Lines that were passed over, being damaged or from a later release. */
  readonly unreadable: number;
}

/** The latest `limit` entries that pass the filter. */
export async function readEntries(filter: LogFilter, limit: number): Promise<FoundEntries> {
  const sieve = new Sieve(filter);
  const killed = (await leftByKilledDaemon()).map(({ entry }) => entry).filter((entry) => sieve.passes(entry));
  const { entries, unreadable } = withFiles(entriesFile(), (files) => search(files, sieve, limit));
  return { entries: [...entries, ...killed].slice(-limit), unreadable };
}

export function search(files: readonly OpenFile[], sieve: Sieve, limit: number): FoundEntries {
  const entries: LogEntry[] = [];
  let unreadable = 0;
  for (const block of blocksBackwards(files)) {
    // What follows the last newline is being written now, or was cut off by a crash.
    const lines = sieve.mayBeIn(block) ? block.toString().split("\n").slice(0, -1) : [];
    for (const line of lines.reverse()) {
      if (entries.length === limit) break;
      if (line === "" || !sieve.mayBe(line)) continue;
      const entry = parseEntry(line);
      if (!entry) unreadable++;
      else if (sieve.passes(entry)) entries.push(entry);
    }
    const oldest = parseEntry(block.toString("utf8", 0, block.indexOf("\n")));
    if (entries.length === limit || (oldest && sieve.endsSearch(oldest))) break;
  }
  return { entries: entries.reverse(), unreadable };
}

/** One call in full. */
export async function readCall(id: string): Promise<LoggedCall> {
  const [entry] = (await readEntries({ id }, 1)).entries;
  if (entry?.id !== id) {
    throw new RigError("not_found", `The log has no call "${id.slice(0, 100)}". A call is logged when it ends.`, {
      next: "Run `rigctl log` for the ids, or `rigctl review` for the calls that wait.",
    });
  }
  if (!entry.hasDetails) return entry;
  const killed = readUnfinished().find(({ details }) => details?.id === id)?.details;
  return { ...entry, ...(killed ?? withFiles(detailsFile(), (files) => findDetails(files, id))) };
}

function findDetails(files: readonly OpenFile[], id: string): LogDetails | undefined {
  const mark = `id":${JSON.stringify(id)}`;
  for (const block of blocksBackwards(files)) {
    // Another call's arguments may hold the same text, so the line's own id decides.
    const lines = block.includes(mark) ? block.toString().split("\n") : [];
    const own = lines
      .filter((line) => line.includes(mark))
      .map((line) => asDetails(parseJson(line)))
      .find((details) => details?.id === id);
    if (own) return own;
  }
  return undefined;
}

/** The next daemon moves these into the log. Under a live one they are calls that are still under way. */
async function leftByKilledDaemon(): Promise<Unfinished[]> {
  const unfinished = readUnfinished();
  return unfinished.length === 0 || (await isListening(mcpSocket())) ? [] : unfinished;
}

function withFiles<Value>(file: string, read: (files: OpenFile[]) => Value): Value {
  const files = openGenerations(file);
  try {
    return read(files);
  } finally {
    closeAll(files);
  }
}
