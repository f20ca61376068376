import { execa } from "execa";
import type { Environment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";

const MANAGER_MS = 30_000;

/** systemd or launchd, for this user's session. */
export interface ServiceManager {
  readonly name: string;
  /** Where the service's definition is installed. */
  readonly file: string;
  /** How to read what the service printed. */
  readonly logHint: string;
  definition(command: readonly string[], env: Environment): string;
  /** False where the program is installed but manages nothing, as in a container. */
  isRunning(): Promise<boolean>;
  /** Undefined unless the service runs. */
  pid(): Promise<number | undefined>;
  /** Starts it now and at each login. `changed` says that a running one must be replaced. */
  start(changed: boolean): Promise<void>;
  /** Stops it now and for good. */
  stop(): Promise<void>;
  /** Tells the manager that the file has gone. */
  forget(): Promise<void>;
}

/** What the manager's program prints. Throws if it fails. */
export async function tell(program: string, ...args: string[]): Promise<string> {
  const { failed, stdout, stderr, shortMessage } = await execa(program, args, { reject: false, timeout: MANAGER_MS });
  if (!failed) return stdout;
  throw new RigError("backend_error", `\`${[program, ...args].join(" ")}\` failed: ${stderr || shortMessage}`, {
    next: "rig works without the service: agents start the daemon when they need it.",
  });
}

/** As `tell`, for a question whose failure is an answer. */
export const inquire = (program: string, ...args: string[]): Promise<string | undefined> =>
  tell(program, ...args).catch(() => undefined);
