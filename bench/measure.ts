import { readFileSync } from "node:fs";
import { processesWithHome } from "../test/support/processes.ts";
import { Sandbox } from "../test/support/sandbox.ts";

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * share))] ?? Number.NaN;
}

export const median = (values: readonly number[]): number => percentile(values, 0.5);

/** How many milliseconds `work` takes. */
export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** The milliseconds of each of `times` runs, one after another. */
export async function samples(times: number, work: (index: number) => unknown): Promise<number[]> {
  const all: number[] = [];
  for (let index = 0; index < times; index++) all.push(await timed(() => work(index)));
  return all;
}

export type Figures = Record<string, number>;

/** Lets the contestants take turns, starting with another each round, and gives the median of each figure. */
export async function inTurns<Name extends string>(
  rounds: number,
  contestants: readonly Name[],
  measure: (contestant: Name) => Promise<Figures>,
): Promise<Record<Name, Figures>> {
  const results = new Map(contestants.map((name): [Name, Figures[]] => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const index of contestants.keys()) {
      const name = contestants[(index + round) % contestants.length] as Name;
      results.get(name)?.push(await measure(name));
    }
  }
  const medians = (all: Figures[]): Figures =>
    Object.fromEntries(Object.keys(all[0] ?? {}).map((key) => [key, median(all.map((each) => each[key] as number))]));
  return Object.fromEntries([...results].map(([name, all]) => [name, medians(all)])) as Record<Name, Figures>;
}

/** Runs `work` in a throw-away home, and ends every process that it started there. */
export async function inSandbox<Value>(work: (box: Sandbox) => Promise<Value>): Promise<Value> {
  const box = new Sandbox();
  try {
    return await work(box);
  } finally {
    await box.dispose();
  }
}

/** Summed proportional set size, in MiB, of the processes started in this sandbox. Linux only. */
export function pssMib(box: Sandbox): number {
  const kib = (pid: number): number =>
    Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, "utf8"))?.[1]);
  return processesWithHome(box.home).reduce((sum: number, { pid }) => sum + kib(pid), 0) / 1024;
}

/** A lead beside its target, such as `9.1x (8x: met)`. */
export function lead(ratio: number, target: number): string {
  return `${ratio.toFixed(1)}x (${target}x: ${ratio >= target ? "met" : "MISSED"})`;
}

/** Prints a Markdown table, with numbers to three significant digits. */
export function printTable(
  title: string,
  header: readonly string[],
  rows: readonly (readonly (string | number)[])[],
): void {
  const text = (cell: string | number): string =>
    typeof cell === "number" ? String(Number(cell.toPrecision(3))) : cell;
  const cells = [header, ...rows].map((row) => row.map(text));
  const widths = header.map((_, column) => Math.max(...cells.map((row) => row[column]?.length ?? 0)));
  const line = (row: readonly string[]): string =>
    `| ${widths.map((width, column) => (row[column] ?? "").padEnd(width)).join(" | ")} |`;
  const [head = [], ...body] = cells;
  console.log(
    [`\n### ${title}\n`, line(head), line(widths.map((width) => "-".repeat(width))), ...body.map(line)].join("\n"),
  );
}
