// `npm run accuracy -- --help` lists the options, and docs/accuracy.md has the method.
import { appendFileSync, mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { Command, InvalidArgumentError } from "commander";
import pLimit from "p-limit";
import { install } from "./install.ts";
import { PROJECTS, type Project } from "./projects.ts";
import { printReport, verdictOf } from "./report.ts";
import { abortTrials, type Contestant, type Outcome, type Plan, trial } from "./trial.ts";

function count(text: string): number {
  if (!/^\d+$/.test(text)) throw new InvalidArgumentError("It must be a whole number.");
  return Number(text);
}

const command = new Command("npm run accuracy --")
  .option("--seed <text>", "what the draws follow from", "1")
  .option("--renames <count>", "renames in all, spread evenly over the projects", count, 160)
  .option("--signatures <count>", "signatures to break in each project that has a compiler", count, 3)
  .option("--only <names...>", "projects or languages")
  .option("--decide", "follow a refusal for possible places with include, then with exclude")
  .option("--serena", "give Serena the same renames")
  .option("--control", "also rename each declaration alone, which the judge should catch")
  .option("--no-rig", "leave rig out")
  .option("--replay <id>", "only this declaration, with the whole answer and the judge's output")
  .option("--jobs <count>", "projects at a time", count, 2)
  .option("--out <file>", "where each draw that is not right goes", ".cache/accuracy.jsonl")
  .option("--install", "only install the projects")
  .parse();
const options = command.opts();

const wanted: string[] | undefined = options.replay ? [options.replay.split(":")[0]] : options.only;
const answersTo = (project: Project, word: string): boolean => word === project.name || word === project.language;
const unknown = wanted?.find((word) => !PROJECTS.some((project) => answersTo(project, word)));
if (unknown) command.error(`"${unknown}" is none of: ${PROJECTS.map((p) => `${p.name} (${p.language})`).join(", ")}`);
const projects = PROJECTS.filter((project) => wanted?.some((word) => answersTo(project, word)) ?? true);

for (const project of projects) install(project);
if (options.install) process.exit();

const contestants = (["rig", "serena", "control"] satisfies Contestant[]).filter((name) => options[name]);
const planFor = (index: number): Plan => ({
  seed: options.seed,
  renames: Math.ceil((options.renames - index) / projects.length),
  signatures: options.signatures,
  contestants,
  decide: options.decide,
  replay: options.replay,
});

const outcomes: Outcome[] = [];
function record(outcome: Outcome): void {
  outcomes.push(outcome);
  if ("unavailable" in outcome) return;
  const { contestant, declaration } = outcome;
  const { id, name, kind } = declaration;
  const [task, result] = "rename" in outcome ? ["rename", outcome.rename] : ["signature", outcome.signature];
  const verdict = verdictOf(outcome);
  console.error(`${contestant} ${task} ${verdict}: ${kind} ${name} ${id}`);
  if (options.replay) console.log(`${result.answer}\n\n${result.judge ?? ""}`);
  // The control is meant to be wrong.
  else if ((verdict === "right") === (contestant === "control")) {
    appendFileSync(options.out, `${JSON.stringify({ id, name, kind, contestant, task, verdict, ...result })}\n`);
  }
}

if (!options.replay) {
  mkdirSync(dirname(options.out), { recursive: true });
  writeFileSync(options.out, "");
}
for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => abortTrials().finally(() => process.exit(130)));

const failures: string[] = [];
async function run(project: Project, index: number): Promise<void> {
  try {
    for await (const outcome of trial(project, planFor(index))) record(outcome);
  } catch (error) {
    failures.push(`${project.name} did not finish: ${(error as Error).message.slice(0, 2000)}`);
  }
}
const limit = pLimit(options.jobs);
await Promise.all(projects.map((project, index) => limit(run, project, index)));

if (!options.replay) {
  printReport(outcomes, contestants, options.decide);
  console.log(`\nSeed ${options.seed}, ${Math.round(process.uptime())} s. The details are in ${options.out}.`);
}
for (const failure of failures) console.error(failure);
const isWrong = outcomes.some((each) => each.contestant === "rig" && verdictOf(each) === "wrong");
process.exitCode = failures.length > 0 ? 2 : Number(isWrong);
