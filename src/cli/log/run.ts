import { once } from "node:events";
import { prepareOutFolder, type ResultOptions, resultText } from "../call/run.ts";
import { UsageError } from "../command.ts";
import { counted, jsonText, note, present, print } from "../output.ts";
import { parseDuration } from "../time.ts";
import type { LogFilter } from "./filter.ts";
import { followEntries } from "./follow.ts";
import { readCall, readEntries } from "./read.ts";
import { renderEntries, renderFollowed, renderLoggedCall } from "./render.ts";

export interface LogOptions extends ResultOptions, LogFilter {
  limit: string;
  follow?: boolean;
  since?: string;
}

export async function listCalls(options: LogOptions): Promise<void> {
  if (!/^[1-9]\d*$/.test(options.limit)) throw new UsageError("--limit takes a whole number above zero");
  if (/^(\.\.?$|(\.\.?|~)?\/)/.test(options.project ?? "")) {
    throw new UsageError("the log knows projects by name, not by path; `rigctl projects` lists the names");
  }
  const limit = Number(options.limit);
  const filter = { ...options, sinceMs: options.since === undefined ? undefined : timeOf(options.since) };
  if (options.follow) return follow(filter, limit, options.json);
  const { entries, unreadable } = await readEntries(filter, limit);
  present(options, { entries }, () => renderEntries(entries));
  if (unreadable > 0) note(`Left out ${counted(unreadable, "line")}: damaged, or written by a later release of rig.`);
}

export async function showCall(id: string, options: LogOptions): Promise<void> {
  const call = await readCall(id);
  prepareOutFolder(options);
  const content = (call.images ?? []).map((image) => ({ type: "image" as const, ...image }));
  present(options, call, () => renderLoggedCall(call, resultText({ content }, options.out)));
}

async function follow(filter: LogFilter, limit: number, json = false): Promise<void> {
  let first = true;
  for await (const entries of followEntries(filter, limit)) {
    print(json ? entries.map((entry) => jsonText(entry, 0)).join("\n") : renderFollowed(entries, first));
    first = false;
    if (process.stdout.writableNeedDrain) await once(process.stdout, "drain");
  }
}

function timeOf(text: string): number {
  const ago = parseDuration(text);
  if (ago !== undefined) return Date.now() - ago;
  // A date alone would be read as UTC, and with a time it is local, as the log is printed.
  const time = /^\d{4}-\d\d-\d\d/.test(text) ? Date.parse(text.length === 10 ? `${text}T00:00` : text) : Number.NaN;
  if (Number.isNaN(time)) throw new UsageError("--since takes a time such as 10h, 2027-01-31 or '2027-01-31 18:00'");
  return time;
}
