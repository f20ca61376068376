import type { JsonObject } from "../../common/json.ts";
import { inWrittenOrder } from "../../common/review/right-to-left.ts";
import { scriptOf, visibleCode } from "../../common/review/script.ts";
import type { WaitingCall } from "../../common/review/waiting-call.ts";
import { visible, visibleLine } from "../../common/visible.ts";
import { colors, jsonText, shortPath } from "../output.ts";
import { localTime } from "../time.ts";
import type { WatchedCall } from "./waiting.ts";

export type TerminalFact = readonly [label: string, value: string | undefined];

/** Labelled values. Those without a value are left out, and a value's further lines are marked as its own. */
export function factLines(facts: readonly TerminalFact[]): string {
  const linesOf = (value: string): string =>
    value
      .trimEnd()
      .split(/\r?\n/)
      .map(visibleLine)
      .join(`\n${" ".repeat(9)}${colors.dim("│")} `);
  return facts
    .flatMap(([label, value]) => (value ? `  ${colors.dim(label.padEnd(9))}${linesOf(value)}` : []))
    .join("\n");
}

/** Text under a title. Every line has a number, so that none can pass for rig's own. */
export function numbered(title: string, text: string): string {
  const lines = visibleCode(text).replace(/\n$/, "").split("\n");
  const width = String(lines.length).length + 2;
  const gutter = (index: number): string => colors.dim(`${String(index + 1).padStart(width)} │`);
  const rowsOf = (line: string): string => inWrittenOrder(line).join(`\n${" ".repeat(width)} ${colors.dim("┆")} `);
  return `${colors.bold(title)}\n${lines.map((line, index) => `${gutter(index)} ${rowsOf(line)}`).join("\n")}`;
}

/** The code, then every other argument but the reason. */
export function argumentBlocks(input: JsonObject): string[] {
  const { codeKey, code, others } = scriptOf(input);
  return [
    ...(codeKey ? [numbered(codeKey, code ?? "")] : []),
    ...(Object.keys(others).length > 0 ? [numbered("arguments", jsonText(others))] : []),
  ];
}

export function diffLines(diff: string): string {
  const paint = (line: string): string =>
    line[0] === "+" ? colors.green(line) : line[0] === "-" ? colors.red(line) : line;
  return visible(diff)
    .split("\n")
    .map((line) => `  ${paint(inWrittenOrder(line).join("\n  ┆ "))}`)
    .join("\n");
}

export function describeCall({ tool, agent, project }: Pick<WaitingCall, "tool" | "agent" | "project">): string {
  return visibleLine(`${tool} from ${agent}${project ? ` in ${project}` : ""}`);
}

export function backendGoneNotice({ product }: Pick<WaitingCall, "product">): string {
  const fate = "An approved call waits for it, fails, or comes back for review on another backend.";
  return `${visibleLine(product)} has quit, or has closed the project. ${fate}`;
}

export function renderCall(call: WatchedCall): string {
  const facts = factLines([
    ["agent", call.share ? `${call.agent}, through the share ${call.share}` : call.agent],
    ["project", call.projectPath ? `${call.project} (${shortPath(call.projectPath)})` : call.project],
    [
      "backend",
      call.backend ? `${call.product} (${call.backend})${call.backendGone ? ", which has gone" : ""}` : "rig",
    ],
    ["since", localTime(call.startedAt)],
    ["held by", call.askedBy],
    ["reason", call.reason],
  ]);
  const title = `${colors.bold(visibleLine(call.tool))} (${call.class}), call ${call.id}`;
  return [`${title}\n${facts}`, ...argumentBlocks(call.arguments)].join("\n\n");
}

export function renderWaiting(calls: readonly WatchedCall[]): string {
  return calls.length === 0 ? "Nothing waits for review." : calls.map(renderCall).join("\n\n");
}
