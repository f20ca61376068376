import { inspect } from "node:util";

const MAX_OUTPUT_LENGTH = 200_000;

/** What a script prints, up to a limit. */
export class ScriptOutput {
  private readonly lines: string[] = [];
  private room = MAX_OUTPUT_LENGTH;

  get text(): string {
    const cut = `INCOMPLETE: the output was cut after ${MAX_OUTPUT_LENGTH} characters.`;
    return (this.room < 0 ? [cut, ...this.lines] : this.lines).join("\n");
  }

  readonly print = (...values: unknown[]): void => {
    if (this.room < 0) return;
    const line = values.map(show).join(" ");
    this.lines.push(line.slice(0, this.room).toWellFormed());
    this.room -= line.length + 1;
  };
}

/** The editor's values keep their data behind getters and minified names, and only their JSON form shows it. */
function show(value: unknown): string {
  if (typeof value === "string") return value;
  if (typeof value !== "object" || value instanceof Error || value instanceof RegExp) return inspect(value);
  try {
    return JSON.stringify(value, plain);
  } catch {
    // It has a cycle.
    return inspect(value, { depth: 3, getters: true });
  }
}

function plain(_key: string, value: unknown): unknown {
  if (value instanceof Map || value instanceof Set) return [...value];
  if (value instanceof Error) return String(value);
  if (typeof value === "bigint") return String(value);
  const { $mid, scheme, path } = (value ?? {}) as { $mid?: number; scheme?: string; path?: string };
  const isFileUri = $mid === 1 && scheme === "file";
  return isFileUri ? path : value;
}
