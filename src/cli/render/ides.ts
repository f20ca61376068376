import { visible, visibleLine } from "../../common/visible.ts";
import type { Installation, ListInstallationsResponse, ProvisionReport } from "../../gen/rig/v1/ides_pb.ts";
import { type Cell, colors, problemLines, shortPath, table } from "../output.ts";

export function renderInstallations({
  installations,
  paused,
  autoLaunch,
  problems,
}: ListInstallationsResponse): string {
  const rows = installations.map((each) => [
    each.id,
    each.product,
    stateOf(each),
    each.source,
    shortPath(each.location),
  ]);
  return [
    rows.length > 0
      ? table(["ID", "PRODUCT", "STATE", "FOUND BY", "LOCATION"], rows)
      : "No IDE found. Name the folder of one under ides.paths in rig's config.",
    autoLaunch ? paused && "Automatic launches are paused until `rigctl resume`." : AUTO_LAUNCH_OFF,
    problemLines(problems),
  ]
    .filter(Boolean)
    .join("\n\n");
}

export const AUTO_LAUNCH_OFF = "Automatic launches are off: ides.autoLaunch is false in rig's config.";

function stateOf({ running, launchedByRig, shadowed }: Installation): Cell {
  if (running) return [launchedByRig ? "running (by rig)" : "running", colors.green];
  return shadowed ? ["not used", colors.dim] : "stopped";
}

export function renderReports(reports: readonly ProvisionReport[], withDiffs: boolean): string {
  return reports.length > 0 ? reports.map((report) => renderReport(report, withDiffs)).join("\n") : "No IDE found.";
}

function renderReport({ product, steps, obstacles, failure }: ProvisionReport, withDiffs: boolean): string {
  const lines = steps.flatMap(({ description, state, until, diff }) => {
    const lead = { planned: "will", waiting: `waits until ${until}`, failed: "failed to" }[state] ?? "done";
    const line = `  ${visibleLine(state === "planned" || state === "failed" ? `${lead} ${description}` : `${lead}: ${description}`)}`;
    return [line, ...(withDiffs && diff ? diff.trimEnd().split(/\r?\n/).map(diffLine) : [])];
  });
  const faults = [...obstacles, failure].filter(Boolean).map((text) => `  ${colors.red("!")} ${visible(text)}`);
  const body = [...lines, ...faults];
  return [`${visibleLine(product)}:${body.length > 0 ? "" : " nothing to do"}`, ...body].join("\n");
}

function diffLine(line: string): string {
  const paint = line.startsWith("+") ? colors.green : line.startsWith("-") ? colors.red : colors.dim;
  return `    ${paint(visible(line))}`;
}
