import { once } from "node:events";
import { stripVTControlCharacters } from "node:util";
import { executable } from "./package.ts";
import { until } from "./until.ts";

const quoted = (word) => `'${word.replaceAll("'", "'\\''")}'`;

/** A program on a pseudo-terminal, through `script`. Its stdout and stderr arrive together, as a user sees them. */
export class Terminal {
  /** Every byte that the terminal was sent. */
  raw = "";
  readonly child;
  /** Resolves with the exit code. */
  readonly exited;
  private seen = 0;

  constructor(box, command, args = [], options = {}) {
    const line = `exec ${[command, ...args].map(quoted).join(" ")}`;
    const scriptArgs =
      process.platform === "linux" ? ["-qefc", line, "/dev/null"] : ["-q", "/dev/null", command, ...args];
    this.child = box.spawn("script", scriptArgs, options);
    this.child.stdin.on("error", () => {});
    this.child.stdout.setEncoding("utf8").on("data", (text) => {
      this.raw += text;
    });
    this.exited = once(this.child, "close").then(([code]) => code);
  }

  /** All output so far, without colours and cursor movements. */
  get text() {
    return stripVTControlCharacters(this.raw).replaceAll("\r", "");
  }

  /** Waits for `wanted` to appear after whatever the last wait found. */
  async untilShown(wanted) {
    await until(`the terminal shows "${wanted}"`, () => {
      const at = this.text.indexOf(wanted, this.seen);
      if (at < 0) throw new Error(this.text.slice(-2000));
      this.seen = at + wanted.length;
      return true;
    });
  }

  type(keys) {
    this.child.stdin.write(keys);
  }

  /** Waits for a prompt, then types a line. */
  async answer(prompt, line) {
    await this.untilShown(prompt);
    this.type(`${line}\r`);
  }
}

export const rigctlTerminal = (box, args, options = {}) =>
  new Terminal(box, process.execPath, [executable("rigctl", box.install), ...args], options);

/** Runs a command that needs a terminal, such as `approve`, `allow` or `trust`, to its end. */
export async function rigctlAtTerminal(box, args, options = {}) {
  const terminal = rigctlTerminal(box, args, options);
  return { code: await terminal.exited, text: terminal.text };
}
