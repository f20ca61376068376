import { createInterface, type Interface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { note } from "../output.ts";

/** Long enough for the terminal to hand over what was typed ahead. */
const TYPED_AHEAD_MS = 50;

/** The user pressed Ctrl+C or Ctrl+D. */
export class Quit extends Error {}

/** Drops keys that were pressed before now, so that an answer meant for one call never goes to the next. */
export async function dropTypedAhead(): Promise<void> {
  const { stdin } = process;
  let interrupted = false;
  const drop = (keys: Buffer | string): void => {
    interrupted ||= keys.includes("\x03");
  };
  stdin.setRawMode(true).on("data", drop).resume();
  await sleep(TYPED_AHEAD_MS);
  // On a busy machine the timer can fire before the input is looked at.
  await new Promise((resolve) => setImmediate(resolve));
  stdin.off("data", drop).pause().setRawMode(false);
  if (interrupted) throw new Quit();
}

/** Reads lines from the terminal. */
export class Prompt {
  private terminal: Interface | undefined;

  get isOpen(): boolean {
    return this.terminal !== undefined;
  }

  /** One line, which starts out as `typed`. */
  async ask(question: string, typed = ""): Promise<string> {
    const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: true, historySize: 0 });
    const closed = new Promise<never>((_, reject) => terminal.once("close", () => reject(new Quit())));
    closed.catch(() => {});
    this.terminal = terminal;
    try {
      const line = terminal.question(question);
      terminal.write(typed);
      return (await Promise.race([closed, line])).trim();
    } catch (error) {
      throw new Quit("", { cause: error });
    } finally {
      this.terminal = undefined;
      terminal.close();
    }
  }

  /** Says something, and then puts the open question back with what has been typed. */
  interject(text: string): void {
    const { terminal } = this;
    // Readline draws its line anew from as many rows up as that line had.
    note(terminal ? `\n${text}${"\n".repeat(terminal.getCursorPos().rows)}` : text);
    terminal?.prompt(true);
  }
}
