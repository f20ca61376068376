import type { Problem } from "../../common/problem.ts";
import { visibleLine } from "../../common/visible.ts";
import { colors, problemLines, shortPath, table } from "../output.ts";

/** What setup would do, or has done. */
export interface SetupReport {
  readonly changes: readonly { subject: string; action: string; file?: string; detail?: string }[];
  readonly problems: readonly Problem[];
  /** What only the user can do. */
  readonly remarks?: readonly string[];
}

export const NOTHING: SetupReport = { changes: [], problems: [] };

export function joined(...reports: readonly SetupReport[]): Required<SetupReport> {
  return {
    changes: reports.flatMap(({ changes }) => changes),
    problems: reports.flatMap(({ problems }) => problems),
    remarks: reports.flatMap(({ remarks = [] }) => remarks),
  };
}

export function renderChanges({ changes }: SetupReport, withDetails: boolean): string {
  if (changes.length === 0) return "Nothing needs to change.";
  const rows = changes.map(({ subject, action, file }) => [subject, action, shortPath(file ?? "")]);
  const [header, ...lines] = table(["FOR", "CHANGE", "FILE"], rows).split("\n");
  const detailed = lines.map((line, index) => {
    const detail = withDetails && changes[index]?.detail;
    return detail ? `${line}\n    ${colors.dim(visibleLine(detail))}` : line;
  });
  return [header, ...detailed].join("\n");
}

export function renderTroubles({ problems, remarks = [] }: SetupReport): string {
  return [...remarks.map(visibleLine), problemLines(problems)].filter(Boolean).join("\n");
}
