// `rigctl log` on a million entries. Each figure is a whole command, from spawn to exit.
import { appendFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { OLDER_FILES } from "../src/common/review/call-log/files.ts";
import { LOG_VERSION, type LogDetails, type LogEntry } from "../src/common/review/call-log/format.ts";
import { inSandbox, median, printTable, samples } from "./measure.ts";

const ENTRIES = 1_000_000;
const EXECUTE_EVERY = 50;
const RUNS = 5;
const STARTED = Date.now() - ENTRIES * 1000;

const idOf = (index: number): string => `3fa9c2${index.toString(36)}`;

/** One call a second. Only the very first is in the project `attic`, and only it failed. */
function entry(index: number): LogEntry {
  const executes = index % EXECUTE_EVERY === 0;
  return {
    v: LOG_VERSION,
    id: idOf(index),
    time: new Date(STARTED + index * 1000).toISOString(),
    agent: index % 2 === 0 ? "claude-code" : "codex",
    pid: 4000 + (index % 7),
    project: index === 0 ? "attic" : `shop@branch-${index % 40}`,
    backend: "goland-4711",
    why: "the only one",
    tool: executes ? "steroid_execute_code" : "find_references",
    class: executes ? "execute" : "read",
    decision: executes ? "approved" : "allowed",
    durationMs: index % 900,
    outcome: index === 0 ? "timeout" : "ok",
    hasDetails: executes || undefined,
  };
}

function details({ id }: LogEntry): LogDetails {
  return {
    v: LOG_VERSION,
    id,
    arguments: { code: "println(project.name)\n".repeat(50) },
    output: "shop\n".repeat(200),
  };
}

/** Returns the MiB written. */
function writeLog(folder: string): number {
  const perFile = ENTRIES / (OLDER_FILES + 1);
  let bytes = 0;
  for (let age = OLDER_FILES; age >= 0; age--) {
    const entries = Array.from({ length: perFile }, (_, at) => entry((OLDER_FILES - age) * perFile + at));
    const logs = { entries, details: entries.filter(({ hasDetails }) => hasDetails).map(details) };
    for (const [name, records] of Object.entries(logs)) {
      const file = join(folder, `${name}.jsonl${age === 0 ? "" : `.${age}`}`);
      appendFileSync(file, records.map((record) => `${JSON.stringify(record)}\n`).join(""));
      bytes += statSync(file).size;
    }
  }
  return bytes / 2 ** 20;
}

const COMMANDS: [what: string, args: string[], expected: string][] = [
  ["start-up alone", ["--help"], "Usage"],
  ["the latest 50", [], idOf(ENTRIES - 1)],
  ["one project's execute calls", ["--project", "*@branch-10", "--class", "execute"], "shop@branch-10"],
  ["no match in the last 10 hours", ["--project", "attic", "--since", "10h"], "No calls"],
  ["a project seen only in the oldest entry", ["--project", "attic"], "attic"],
  ["failures, of which the oldest entry is the only one", ["--failed"], "attic"],
  ["two common values that never meet", ["--agent", "codex", "--class", "execute"], "No calls"],
  ["a recent call in full", [idOf(ENTRIES - EXECUTE_EVERY)], "println"],
  ["the oldest call in full", [idOf(0)], "println"],
];

export async function run(): Promise<void> {
  await inSandbox(async (box) => {
    const mib = writeLog(box.files(".rig/logs/calls"));
    const rows: (string | number)[][] = [];
    for (const [what, args, expected] of COMMANDS) {
      const times = await samples(RUNS, async () => {
        const { stdout, stderr } = await box.rigctl(["log", ...args]);
        if (!stdout.includes(expected)) throw new Error(`rigctl log ${args.join(" ")} printed: ${stdout}${stderr}`);
      });
      rows.push([what, ["rigctl log", ...args].join(" "), median(times)]);
    }
    printTable(`The call log: a million entries, ${Math.round(mib)} MiB`, ["", "command", "ms"], rows);
  });
}
