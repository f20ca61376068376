import { createInterface } from "node:readline/promises";
import { setTimeout as sleep } from "node:timers/promises";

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

/** One line from the terminal. Rejects when `signal` aborts. */
export async function ask(question: string, signal: AbortSignal): Promise<string> {
  const terminal = createInterface({ input: process.stdin, output: process.stderr, terminal: true, historySize: 0 });
  const closed = new Promise<never>((_, reject) => terminal.once("close", () => reject(new Quit())));
  closed.catch(() => {});
  try {
    return (await Promise.race([closed, terminal.question(question, { signal })])).trim();
  } catch (error) {
    throw signal.aborted ? signal.reason : new Quit("", { cause: error });
  } finally {
    terminal.close();
  }
}
