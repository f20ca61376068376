import type { JsonObject } from "../../common/json.ts";
import { scriptOf, visibleCode } from "../../common/script.ts";
import { visible, visibleLine } from "../../common/visible.ts";
import type { WaitingCall } from "../../common/waiting-call.ts";
import { colors, jsonText, shortPath } from "../output.ts";
import { localTime } from "../time.ts";

export type Fact = readonly [label: string, value: string | undefined];

/** Labelled values, one a line. Those without a value are left out. */
export function factLines(facts: readonly Fact[]): string {
  return facts
    .flatMap(([label, value]) => (value ? `  ${colors.dim(label.padEnd(9))}${visibleLine(value)}` : []))
    .join("\n");
}

/** Text under a title. Every line has a number, so that none can pass for rig's own. */
export function numbered(title: string, text: string): string {
  const lines = visibleCode(text).replace(/\n$/, "").split("\n");
  const width = String(lines.length).length + 2;
  const gutter = (index: number): string => colors.dim(`${String(index + 1).padStart(width)} │`);
  return `${colors.bold(title)}\n${lines.map((line, index) => `${gutter(index)} ${line}`).join("\n")}`;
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
    .map((line) => `  ${paint(line)}`)
    .join("\n");
}

export function describeCall({ tool, agent, project }: Pick<WaitingCall, "tool" | "agent" | "project">): string {
  return visibleLine(`${tool} from ${agent}${project ? ` in ${project}` : ""}`);
}

export function renderCall(call: WaitingCall): string {
  const facts = factLines([
    ["agent", call.share ? `${call.agent}, through the share ${call.share}` : call.agent],
    ["project", call.projectPath ? `${call.project} (${shortPath(call.projectPath)})` : call.project],
    ["backend", call.backend ? `${call.product} (${call.backend})` : "rig"],
    ["since", localTime(call.startedAt)],
    ["held by", call.askedBy],
    ["reason", call.reason],
  ]);
  const title = `${colors.bold(visibleLine(call.tool))} (${call.class}), call ${call.id}`;
  return [`${title}\n${facts}`, ...argumentBlocks(call.arguments)].join("\n\n");
}

export function renderWaiting(calls: readonly WaitingCall[]): string {
  return calls.length === 0 ? "Nothing waits for review." : calls.map(renderCall).join("\n\n");
}
