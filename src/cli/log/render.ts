import { failureOf, type LogEntry, type LoggedCall } from "../../common/review/call-log/format.ts";
import { elapsed } from "../../common/review/elapsed.ts";
import { scriptOf } from "../../common/review/script.ts";
import { visibleLine } from "../../common/visible.ts";
import { type Cell, colors, shortPath, table } from "../output.ts";
import { argumentBlocks, diffLines, factLines, numbered } from "../review/render.ts";
import { localTime } from "../time.ts";

const HEADER = ["TIME", "ID", "AGENT", "PROJECT", "BACKEND", "TOOL", "DECISION", "TOOK", "OUTCOME"];
/** A followed log cannot measure the rows to come, so it leaves room for the usual ones. */
const USUAL_WIDTHS = [19, 9, 12, 14, 16, 24, 9, 6, 0];

const MAX_LISTED_ERROR_LENGTH = 80;

/** An error code says what went wrong, but `tool_error` does not. */
function outcomeText({ outcome, error }: LogEntry): string {
  if (outcome !== "tool_error" || !error) return outcome;
  const line = error.trim().replace(/\s+/g, " ");
  return `${outcome}: ${line.slice(0, MAX_LISTED_ERROR_LENGTH)}${line.length > MAX_LISTED_ERROR_LENGTH ? "…" : ""}`;
}

function row(entry: LogEntry): Cell[] {
  const { time, id, agent, project, backend, tool, decision, durationMs, outcome } = entry;
  const refused = decision === "denied" || decision === "rejected";
  const paint = refused ? colors.red : decision === "approved" ? colors.green : String;
  const result: Cell = [outcomeText(entry), outcome === "ok" ? colors.green : colors.red];
  return [
    localTime(time),
    id,
    agent,
    project ?? "",
    backend ?? "",
    tool,
    [decision, paint],
    elapsed(durationMs),
    result,
  ];
}

export function renderEntries(entries: readonly LogEntry[]): string {
  return entries.length === 0 ? "No calls." : table(HEADER, entries.map(row));
}

export function renderFollowed(entries: readonly LogEntry[], withHeader: boolean): string {
  const header = HEADER.map((title, column) => title.padEnd(USUAL_WIDTHS[column] ?? 0));
  const lines = table(header, entries.map(row)).split("\n");
  return lines.slice(withHeader ? 0 : 1).join("\n");
}

export function renderLoggedCall(call: LoggedCall, savedImages: string): string {
  const { reason } = scriptOf(call.arguments ?? {});
  const longReason = reason?.includes("\n") ? numbered("reason", reason) : undefined;
  const failure = failureOf(call);
  const facts = factLines([
    ["time", localTime(call.time)],
    ["agent", `${call.agent} (${call.share ? `through the share ${call.share}` : `pid ${call.pid}`})`],
    ["project", call.projectPath ? `${call.project} (${shortPath(call.projectPath)})` : call.project],
    ["backend", call.why ? `${call.backend} (${call.why})` : call.backend],
    ["decision", `${call.decision}${call.edited ? " with edits" : ""}${call.by ? ` (${call.by})` : ""}`],
    ["took", elapsed(call.durationMs)],
    ["outcome", call.outcome],
    ["reason", longReason ? undefined : reason],
  ]);
  const parts = [
    `${colors.bold(visibleLine(call.tool))} (${visibleLine(call.class)}), call ${visibleLine(call.id)}\n${facts}`,
    longReason,
    failure && numbered("error", failure),
    ...argumentBlocks(call.arguments ?? {}),
    call.diff && `${colors.bold("the reviewer's edit")}\n${diffLines(call.diff)}`,
    !failure && call.output && numbered("output", call.output),
    savedImages,
    call.hasDetails && !call.arguments && "Its script and output are no longer in the log.",
  ];
  return parts.filter(Boolean).join("\n\n");
}
