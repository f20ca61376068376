import { type Declaration, freshName } from "./draws.ts";
import type { Workspace } from "./workspace.ts";

export interface Answer {
  text: string;
  /** The error's code, if the rename was refused. */
  refusal?: string;
}

export type Decision = "include" | "exclude";

/** `decision` settles all possible places one way. */
export type Renamer = (declaration: Declaration, newName: string, decision?: Decision) => Promise<Answer>;

export interface RenameResult {
  /** `demanded` is a refusal that the language demands. */
  verdict: "right" | "refused" | "demanded" | "wrong";
  newName: string;
  refusal?: string;
  answer: string;
  /** Why it is wrong. */
  judge?: string;
  /** The second calls, after a refusal that listed possible places. */
  decided?: Partial<Record<Decision, RenameResult>>;
  seconds: { answer: number; judge: number };
}

const DEMANDED = ["outside_project", "invalid_arguments"];
const PLACE = /^\s*\S+:\d+:\d+: /m;

export async function judgeRename(
  workspace: Workspace,
  rename: Renamer,
  declaration: Declaration,
  decision?: Decision,
): Promise<RenameResult> {
  const { file, line, name } = declaration;
  const declaringLine = () => workspace.has(file) && workspace.read(file).split("\n")[line - 1];
  const faultOf = async ({ refusal }: Answer): Promise<string | undefined> => {
    if (refusal) return workspace.isChanged() ? "It was refused, yet files changed." : undefined;
    if (declaringLine() === before) return "It was reported as done, yet the declaration has its old name.";
    const { green, output } = await workspace.judge();
    return green ? undefined : output || "The judge failed without a word.";
  };

  const [before, newName, start] = [declaringLine(), freshName(workspace, name), performance.now()];
  const answer = await rename(declaration, newName, decision);
  const answered = performance.now();
  const fault = await faultOf(answer);
  workspace.restore();

  const { refusal, text } = answer;
  const verdict = fault ? "wrong" : !refusal ? "right" : DEMANDED.includes(refusal) ? "demanded" : "refused";
  const seconds = { answer: (answered - start) / 1000, judge: (performance.now() - answered) / 1000 };
  return { verdict, newName, refusal, answer: text, judge: fault, seconds };
}

/** Whether the places that a refusal lists are enough: renaming all of them, or none, must pass the judge. */
export async function decide(
  workspace: Workspace,
  rename: Renamer,
  declaration: Declaration,
  { verdict, refusal, answer }: RenameResult,
): Promise<RenameResult["decided"]> {
  if (verdict !== "refused" || refusal !== "unsupported" || !PLACE.test(answer)) return undefined;
  const include = await judgeRename(workspace, rename, declaration, "include");
  if (include.verdict === "right") return { include };
  return { include, exclude: await judgeRename(workspace, rename, declaration, "exclude") };
}

/** Renames the declaration and none of its uses, to show how often the judge notices. */
export const control =
  (workspace: Workspace): Renamer =>
  async ({ file, offset, name }, newName) => {
    workspace.apply([{ file, start: offset, end: offset + name.length, text: newName }]);
    return { text: "Renamed the declaration alone." };
  };
