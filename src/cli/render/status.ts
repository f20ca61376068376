import { VERSION } from "../../common/version.ts";
import { visibleLine } from "../../common/visible.ts";
import type { ListJobsResponse, Project, StatusResponse } from "../../gen/rig/v1/daemon_pb.ts";
import { type Cell, colors, counted, duration, problemLines, shortPath, stateCell, table } from "../output.ts";

/** Keeps `status` to about one screen. */
const ROWS_PER_SECTION = 10;

const PROJECT_HEADER = ["PROJECT", "PATH", "BACKENDS"];

export function renderStatus({ daemon, agents, backends, projects, problems }: StatusResponse): string {
  const facts = [
    `pid ${daemon?.pid}`,
    `up ${duration(daemon?.uptimeSeconds ?? 0)}`,
    `${daemon?.residentMib} MiB`,
    `${counted(daemon?.callsInFlight ?? 0, "call")} in flight`,
    shortPath(daemon?.home ?? ""),
  ];
  const skew = daemon?.version === VERSION ? "" : ` (this rigctl is ${VERSION})`;
  return [
    `${colors.bold(`rigd ${daemon?.version}`)}${skew}: ${visibleLine(facts.join(", "))}`,
    section(
      "Agents",
      ["NAME", "PID", "PROJECT", "CALLS"],
      agents.map(({ name, readOnly, pid, project, cwd, callsInFlight }) => [
        readOnly ? `${name} (read-only)` : name,
        pid,
        project || shortPath(cwd),
        callsInFlight,
      ]),
      "status --json",
    ),
    section(
      "Backends",
      ["NAME", "KIND", "PRODUCT", "STATE", "PROJECTS", "TOOLS"],
      backends.map((each) => [each.name, each.kind, each.product, stateCell(each.state), each.projects, each.tools]),
      "status --json",
    ),
    section("Projects", PROJECT_HEADER, projects.map(projectRow), "projects"),
    `${colors.bold("Problems")}${problems.length === 0 ? ": none" : `\n${problemLines(problems, "  ")}`}`,
  ].join("\n\n");
}

function section(title: string, header: readonly string[], rows: readonly Cell[][], fullList: string): string {
  if (rows.length === 0) return `${colors.bold(title)}: none`;
  const more =
    rows.length > ROWS_PER_SECTION ? `\n  and ${rows.length - ROWS_PER_SECTION} more: rigctl ${fullList}` : "";
  return `${colors.bold(title)} (${rows.length})\n${table(header, rows.slice(0, ROWS_PER_SECTION), "  ")}${more}`;
}

function projectRow({ projectName, path, current, backends }: Project): Cell[] {
  const names = backends.map(({ name, kind, state }) => {
    const label = kind === "steroid" ? `${name}+steroid` : name;
    return state === "ready" ? label : `${label} (${state})`;
  });
  return [current ? [`${projectName} *`, colors.bold] : projectName, shortPath(path), [...new Set(names)].join(", ")];
}

export function renderProjects(projects: readonly Project[]): string {
  return projects.length === 0
    ? "No projects yet. Open one in an IDE, or run this inside one."
    : table(PROJECT_HEADER, projects.map(projectRow));
}

export function renderJobs({ jobs }: ListJobsResponse): string {
  const rows = jobs.map((job) => [
    job.id,
    job.agent,
    job.project,
    job.tool,
    job.state,
    duration(job.ageSeconds),
    job.waitsFor,
  ]);
  return jobs.length === 0 ? "No jobs." : table(["ID", "AGENT", "PROJECT", "TOOL", "STATE", "AGE", "WAITS FOR"], rows);
}
