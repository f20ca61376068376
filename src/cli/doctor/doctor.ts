import type { Problem } from "../../common/problem.ts";
import { visibleLine } from "../../common/visible.ts";
import { reach, reachIfRunning } from "../daemon.ts";
import { colors, counted, problemLines } from "../output.ts";
import { problemOf } from "../problems.ts";
import { checkAgents } from "./agents.ts";
import { checkDaemon, checkService } from "./daemon.ts";
import type { Finding } from "./finding.ts";
import { checkIdes, checkWsl, isWsl } from "./ides.ts";
import { checkLanguages } from "./languages.ts";
import { checkUnattended } from "./unattended.ts";

export interface DoctorOptions {
  unattended?: boolean;
}

export interface Examination {
  readonly checks: readonly ({ readonly name: string } & Required<Finding>)[];
}

type Check = [name: string, run: () => Promise<Finding>];

/** Runs the checks side by side. One that fails is a problem of its own, and stops no other. */
export async function examine({ unattended = false }: DoctorOptions): Promise<Examination> {
  // A daemon of another version is reported, not replaced.
  const reaching = reachIfRunning().then((running) => running ?? reach());
  const daemon = (await reaching.catch(() => undefined))?.daemon;
  const checks: Check[] = [
    ["Daemon", async () => checkDaemon(await reaching)],
    ["Service", checkService],
    ["Agents", checkAgents],
  ];
  if (daemon) {
    checks.push(
      ["IDEs", () => checkIdes(daemon)],
      ["Languages", () => checkLanguages(daemon, unattended)],
      ["Unattended", () => checkUnattended(daemon, unattended)],
    );
    if (isWsl()) checks.push(["WSL", () => checkWsl(daemon)]);
  }
  const failed = (error: unknown): Finding => ({ summary: "could not be checked", problems: [problemOf(error)] });
  const findings = await Promise.all(
    checks.map(async ([name, run]) => {
      const { summary, problems = [], notes = [] } = await run().catch(failed);
      return { name, summary, problems: problems.map(plain), notes: notes.map(plain) };
    }),
  );
  // The daemon's status repeats much of what the other checks found, and they are the better place for it.
  const [status, ...others] = findings as [(typeof findings)[number], ...typeof findings];
  const elsewhere = new Set(others.flatMap(({ problems }) => problems.map(({ message }) => message)));
  return {
    checks: [{ ...status, problems: status.problems.filter(({ message }) => !elsewhere.has(message)) }, ...others],
  };
}

/** Without what protobuf adds to a message. */
const plain = ({ code, message, mend }: Problem): Problem => ({ code, message, mend });

export function renderExamination({ checks }: Examination): string {
  const width = Math.max(...checks.map(({ name }) => name.length));
  const lines = checks.flatMap(({ name, summary, problems, notes }) => [
    `${problems.length > 0 ? colors.red("FAIL") : colors.green("ok  ")}  ${colors.bold(name.padEnd(width))}  ${visibleLine(summary)}`,
    problemLines(problems, "      "),
    ...notes.map(({ message, mend }) => colors.dim(`      - ${visibleLine(message)}\n        ${visibleLine(mend)}`)),
  ]);
  const count = checks.reduce((sum, { problems }) => sum + problems.length, 0);
  return `${lines.filter(Boolean).join("\n")}\n\n${count === 0 ? "No problems" : counted(count, "problem")}.`;
}
