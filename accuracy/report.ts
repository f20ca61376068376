import { median, printTable } from "../bench/measure.ts";
import type { RenameResult } from "./renames.ts";
import type { Contestant, Outcome } from "./trial.ts";

type Column = [title: string, cell: (outcomes: readonly Outcome[]) => string | number];

const renamesBy = (contestant: Contestant, outcomes: readonly Outcome[]): RenameResult[] =>
  outcomes.flatMap((each) => (each.contestant === contestant && "rename" in each ? [each.rename] : []));

const signaturesOf = (outcomes: readonly Outcome[]) =>
  outcomes.flatMap((each) => ("signature" in each ? [each.signature] : []));

const isSettled = ({ decided = {} }: RenameResult): boolean =>
  Object.values(decided).some(({ verdict }) => verdict === "right");

/** One word for the progress line. Anything but `right` is worth a look. */
export function verdictOf(outcome: Outcome): string {
  if ("unavailable" in outcome) return "unavailable";
  if ("rename" in outcome) return outcome.rename.verdict;
  const { missed, invented, failed } = outcome.signature;
  return failed || missed.length + invented.length > 0 ? "wrong" : "right";
}

function renameColumns(contestant: Contestant, decides: boolean): Column[] {
  const column = (title: string, cell: (results: RenameResult[]) => string | number): Column => [
    title,
    (outcomes) => cell(renamesBy(contestant, outcomes)),
  ];
  // As text, since the table rounds numbers.
  const count = (title: string, test: (result: RenameResult) => boolean): Column =>
    column(title, (results) => (results.length > 0 ? String(results.filter(test).length) : "-"));
  const verdict = (name: RenameResult["verdict"], title: string = name) =>
    count(title, (each) => each.verdict === name);

  if (contestant === "control") return [verdict("wrong", "control: caught"), verdict("right", "passed")];
  if (contestant === "serena") return [verdict("right", "Serena: right"), verdict("refused"), verdict("wrong")];
  const seconds = (part: "answer" | "judge", title: string) =>
    column(title, (results) => {
      const timed = results.filter(({ refusal }) => part === "answer" || !refusal);
      return timed.length > 0 ? median(timed.map((each) => each.seconds[part])).toFixed(1) : "-";
    });
  return [
    verdict("right", "rig: right"),
    verdict("refused"),
    verdict("demanded"),
    verdict("wrong"),
    column("in one call", (results) => {
      const possible = results.filter((each) => each.verdict !== "demanded");
      const right = possible.filter((each) => each.verdict === "right");
      return possible.length > 0 ? `${Math.floor((100 * right.length) / possible.length)}%` : "-";
    }),
    ...(decides ? [count("list places", ({ decided }) => !!decided), count("settled", isSettled)] : []),
    seconds("answer", "answer (s)"),
    seconds("judge", "judge (s)"),
  ];
}

const SIGNATURE_COLUMNS: Column[] = [
  ["draws", (outcomes) => String(signaturesOf(outcomes).length)],
  ["failed calls", (outcomes) => String(signaturesOf(outcomes).filter(({ failed }) => failed).length)],
  ...(["expected", "missed", "invented", "unreached"] as const).map(
    (key): Column => [key, (outcomes) => String(signaturesOf(outcomes).flatMap((each) => each[key]).length)],
  ),
];

function printGrouped(title: string, outcomes: readonly Outcome[], by: "name" | "language", columns: Column[]): void {
  if (outcomes.length === 0) return;
  const row = (label: string, some: readonly Outcome[]) => [label, ...columns.map(([, cell]) => cell(some))];
  const groups = [...new Set(outcomes.map(({ project }) => project[by]))].sort();
  const rows = groups.map((group) =>
    row(
      group,
      outcomes.filter(({ project }) => project[by] === group),
    ),
  );
  printTable(title, ["", ...columns.map(([name]) => name)], [...rows, row("all", outcomes)]);
}

export function printReport(outcomes: readonly Outcome[], contestants: readonly Contestant[], decides: boolean): void {
  const renames = outcomes.filter((each) => "rename" in each);
  const signatures = outcomes.filter((each) => "signature" in each);
  const columns = contestants.flatMap((contestant) => renameColumns(contestant, decides));
  printGrouped("Renames by project", renames, "name", columns);
  printGrouped("Renames by language", renames, "language", columns);
  printGrouped("Errors after a changed signature", signatures, "language", SIGNATURE_COLUMNS);
  for (const each of outcomes) {
    if (!("unavailable" in each)) continue;
    const { language, name } = each.project;
    console.log(`\nSerena could not run ${language} (${name}): ${each.unavailable.slice(0, 300)}`);
  }
}
