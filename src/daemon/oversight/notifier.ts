import type { Logger } from "pino";
import { basicEnvironment } from "../../common/environment.ts";
import { scriptOf } from "../../common/review/script.ts";
import { visibleLine } from "../../common/visible.ts";
import { desktopEnvironment } from "../system/session.ts";
import type { Review } from "./queue.ts";

/** Calls that arrive within this time of a notification share the next one. */
const QUIET_MS = 5000;
const GIVE_UP_MS = 10_000;
const MAX_LINE_LENGTH = 200;

/** Announces waiting calls on the desktop. Where there is none, nothing happens. */
export class Notifier {
  private unannounced: Review[] = [];
  private quiet = false;

  constructor(private readonly log: Logger) {}

  announce(review: Review): void {
    this.unannounced.push(review);
    if (!this.quiet) this.flush();
  }

  private flush(): void {
    const waiting = this.unannounced.filter(({ ended }) => !ended.aborted);
    this.unannounced = [];
    this.quiet = waiting.length > 0;
    if (!this.quiet) return;
    setTimeout(() => this.flush(), QUIET_MS).unref();
    show(waiting).catch((err) => this.log.debug({ err }, "no desktop notification"));
  }
}

async function show(waiting: readonly Review[]): Promise<void> {
  const { agent, tool, project, arguments: input } = (waiting[0] as Review).call;
  const title = waiting.length === 1 ? "rig: a call waits for review" : `rig: ${waiting.length} calls wait for review`;
  const lines = [
    `${agent.name} asks to run ${tool}${project ? ` in ${project.name}` : ""}`,
    scriptOf(input).reason?.replace(/[\r\n]+/g, " "),
    "Run: rigctl review",
  ];
  const body = lines.flatMap((line) => (line ? visibleLine(line.slice(0, MAX_LINE_LENGTH)) : [])).join("\n");
  // What an agent behind a share says of its desktop is not about this machine.
  const callers = waiting.map(({ call }) => call.agent).filter(({ share }) => share === undefined);
  const [{ execa }, desktop] = await Promise.all([import("execa"), desktopEnvironment(callers)]);
  const [program, ...args] = commandFor(title, body);
  await execa(program, args, {
    env: { ...basicEnvironment(), ...desktop },
    extendEnv: false,
    stdio: "ignore",
    timeout: GIVE_UP_MS,
  });
}

function commandFor(title: string, body: string): [string, ...string[]] {
  if (process.platform === "darwin") {
    // The texts are arguments of the script, never part of it.
    const script = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];
    return ["osascript", ...script.flatMap((line) => ["-e", line]), title, body];
  }
  // notify-send expands backslash escapes in the body, and the desktop reads it as markup.
  const escapes: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", "\\": "\\\\" };
  return ["notify-send", "--app-name=rig", "--", title, body.replace(/[&<>\\]/g, (sign) => escapes[sign] as string)];
}
