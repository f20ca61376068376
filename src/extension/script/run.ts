import { inspect } from "node:util";
import { messageOf, RigError } from "../../common/errors.ts";
import { type TimeLimit, withTimeLimit } from "../time-limit.ts";
import { compile, KEEP_GOING, SCRIPT_FILE } from "./compile.ts";

const MAX_FRAMES = 8;
const MAX_QUOTED_LENGTH = 200;
const MAX_MESSAGE_LENGTH = 10_000;
const SCRIPT_LINE = new RegExp(String.raw`\b${SCRIPT_FILE}:(\d+)`, "g");

export interface ScriptOptions extends TimeLimit {
  /** What is in the script's scope. The signal aborts when the script must stop. */
  globals(signal: AbortSignal): Record<string, unknown>;
}

/** Runs the body of an async function and gives its value. Whatever is wrong with it becomes a `RigError`. */
export function runScript(code: string, options: ScriptOptions): Promise<unknown> {
  return withTimeLimit("The script", options, async (signal, check) => {
    const keepGoing = (): true => {
      check();
      return true;
    };
    const scope = { ...options.globals(signal), exports: {}, [KEEP_GOING]: keepGoing };
    const script = compileOrRefuse(code, Object.keys(scope));
    try {
      return await script(...Object.values(scope));
    } catch (error) {
      signal.throwIfAborted();
      const thrown = error instanceof Error ? String(error) : inspect(error);
      const message = `The script threw ${thrown.slice(0, MAX_MESSAGE_LENGTH)}${quote(code, linesOf(error))}`;
      throw new RigError("backend_error", message, { ran: "yes", next: "What it did before that stays done." });
    }
  });
}

function compileOrRefuse(code: string, names: string[]): ReturnType<typeof compile> {
  try {
    return compile(code, names);
  } catch (error) {
    const { loc } = error as { loc?: { line: number } };
    const cause = messageOf(error).replace(/ \(\d+:\d+\)$/, "");
    const message = `The script does not compile: ${cause}${quote(code, loc ? [loc.line] : linesOf(error))}`;
    throw new RigError("invalid_arguments", message, { next: "Mend it and call again." });
  }
}

function linesOf(error: unknown): number[] {
  const stack = error instanceof Error ? (error.stack ?? "") : "";
  return [...new Set([...stack.matchAll(SCRIPT_LINE)].map((match) => Number(match[1])))];
}

function quote(code: string, numbers: readonly number[]): string {
  const lines = code.split(/\r\n?|\n/);
  // The wrapper's own call is on the line after the script.
  const own = numbers.filter((number) => number >= 1 && number <= lines.length).slice(0, MAX_FRAMES);
  return own
    .map((number) => `\n  at line ${number}: ${lines[number - 1]?.trim().slice(0, MAX_QUOTED_LENGTH)}`)
    .join("");
}
