import type { Environment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";

const TIMEOUT_MS = 60_000;

/** Each program, and the package that has it on Debian and Ubuntu. */
const PACKAGES = {
  xdotool: "xdotool",
  xprop: "x11-utils",
  xwininfo: "x11-utils",
  xmodmap: "x11-xserver-utils",
  import: "imagemagick",
  convert: "imagemagick",
  tesseract: "tesseract-ocr",
} as const;

export interface ProgramResult {
  readonly stdout: Buffer;
  /** Absent if it succeeded. */
  readonly failure?: string;
}

/**
 * Runs one of the programs that the window tools stand on, and kills it if it complains with the words `fatal`.
 * Throws only if it is not installed.
 */
export async function runProgram(
  program: keyof typeof PACKAGES,
  args: readonly (string | number)[],
  env: Environment,
  { input, fatal }: { input?: Buffer; fatal?: string } = {},
): Promise<ProgramResult> {
  const { execa } = await import("execa");
  const running = execa(program, args.map(String), {
    env,
    extendEnv: false,
    cwd: "/",
    ...(input ? { input } : { stdin: "ignore" }),
    encoding: "buffer",
    stripFinalNewline: false,
    reject: false,
    timeout: TIMEOUT_MS,
    // Ended between a key's press and its release, xdotool would leave the key held.
    cleanup: false,
  });
  let complaints = "";
  running.stderr.on("data", (chunk) => {
    complaints += Buffer.from(chunk);
    if (fatal && complaints.includes(fatal)) running.kill("SIGKILL");
  });
  const { failed, code, stdout, stderr, shortMessage } = await running;
  if (code === "ENOENT") {
    throw new RigError("missing_dependency", `This needs the program ${program}, which is not on the PATH.`, {
      next: `Ask the user to install it; on Debian and Ubuntu: sudo apt install ${PACKAGES[program]}`,
    });
  }
  const failure = failed ? Buffer.from(stderr).toString().trim() || shortMessage : undefined;
  return { stdout: Buffer.from(stdout), failure };
}

export function outputOrThrow({ stdout, failure }: ProgramResult, doing: string): Buffer {
  if (failure === undefined) return stdout;
  throw new RigError("backend_error", `${doing} failed: ${failure}`, {
    next: "Call list_windows: the window may have closed.",
  });
}
