import { type DescMessage, type MessageShape, toJson } from "@bufbuild/protobuf";
import picocolors from "picocolors";
import stringWidth from "string-width";
import { userHome } from "../common/home.ts";
import { isInside } from "../common/paths.ts";
import type { Problem } from "../common/problem.ts";
import { visible, visibleLine } from "../common/visible.ts";

// Data goes to stdout and everything else to stderr. Text from agents and IDEs passes `visible` first.

export type Colors = ReturnType<typeof picocolors.createColors>;

function colorsFor(stream: NodeJS.WriteStream): Colors {
  return picocolors.createColors(stream.isTTY === true && !process.env.NO_COLOR && process.env.TERM !== "dumb");
}

export const colors: Colors = colorsFor(process.stdout);

/** Prints data that is already safe for a terminal. */
export function print(text: string): void {
  if (text !== "") process.stdout.write(text.endsWith("\n") ? text : `${text}\n`);
}

/** Tells the user something that is not data. */
export function note(text: string): void {
  process.stderr.write(`${visible(text)}\n`);
}

/** One JSON text. Characters that could steer a terminal are escaped, which leaves its value the same. */
export function jsonText(value: unknown, indent = 2): string {
  const escaped = (text: string): string =>
    text.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
  return JSON.stringify(value, null, indent).replace(
    /[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu,
    escaped,
  );
}

/** Prints a command's data: as JSON if `--json` was given, and through its renderer otherwise. */
export function present<Data>(options: { json?: boolean }, data: Data, render: (data: Data) => string): void {
  print(options.json ? jsonText(data) : render(data));
}

/** As `present`, for an RPC's response. */
export function presentMessage<Schema extends DescMessage>(
  options: { json?: boolean },
  schema: Schema,
  message: MessageShape<Schema>,
  render: (message: MessageShape<Schema>) => string,
): void {
  print(options.json ? jsonText(toJson(schema, message, { alwaysEmitImplicit: true })) : render(message));
}

/** Text, or text and the colour to give it. */
export type Cell = string | number | readonly [text: string, paint: (text: string) => string];

/** Aligned columns under a dim header. Every cell is made safe. */
export function table(header: readonly string[], rows: readonly (readonly Cell[])[], indent = ""): string {
  const cells = [header.map((title): Cell => [title, colors.dim]), ...rows].map((row) =>
    row.map((cell) => {
      const [raw, paint] = typeof cell === "object" ? cell : [String(cell), String];
      const text = visibleLine(raw);
      return { painted: paint(text), width: /^[ -~]*$/.test(text) ? text.length : stringWidth(text) };
    }),
  );
  const widths = header.map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]?.width ?? 0), 0));
  const line = (row: (typeof cells)[number]): string =>
    row.map(({ painted, width }, column) => painted + " ".repeat((widths[column] ?? width) - width)).join("  ");
  return cells.map((row) => (indent + line(row)).trimEnd()).join("\n");
}

export function stateCell(state: string): Cell {
  return [state, state === "ready" ? colors.green : state === "lost" ? colors.red : colors.yellow];
}

export function problemLines(problems: readonly Problem[], indent = ""): string {
  return problems
    .map(({ message, mend }) => `${indent}${colors.red("!")} ${visibleLine(message)}\n${indent}  ${visibleLine(mend)}`)
    .join("\n");
}

/** A path with `~` for the home folder. */
export function shortPath(path: string): string {
  const home = userHome();
  return home !== "/" && isInside(path, home) ? `~${path.slice(home.length)}` : path;
}

export function duration(seconds: number): string {
  if (seconds < 120) return `${seconds}s`;
  if (seconds < 7200) return `${Math.floor(seconds / 60)}m`;
  return seconds < 172_800 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`;
}

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** Shows what a long command waits for, on one line that is cleared afterwards. Off a terminal it shows nothing. */
export class ProgressLine {
  show(text: string): void {
    const { isTTY, columns } = process.stderr;
    if (isTTY) process.stderr.write(`\r\x1b[K${visibleLine(text).slice(0, (columns || 80) - 1)}`);
  }

  clear(): void {
    this.show("");
  }
}
