import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf } from "../../common/errors.ts";
import { mendForWrite } from "../../common/home.ts";
import type { Problem } from "../../common/problem.ts";
import { type ToolResult, textOf } from "../../common/results.ts";
import {
  detailsFile,
  entriesFile,
  OLDER_FILES,
  readUnfinished,
  unfinishedFolder,
} from "../../common/review/call-log/files.ts";
import { type Decision, LOG_VERSION, type LogEntry, type Unfinished } from "../../common/review/call-log/format.ts";
import type { Call, Outcome } from "../model/call.ts";
import type { Feature, Host } from "../model/host.ts";
import { parsed, type Reply } from "../model/reply.ts";
import { DetailsMaker } from "./details.ts";
import { LogFile } from "./log-file.ts";

const MAX_LABEL_LENGTH = 300;
/** Most calls end sooner, and a file for each would cost more than the call. */
const MARK_AFTER_MS = 50;

/** How a call was decided, beyond `call.decision`. */
export interface Grounds {
  readonly by?: string;
  /** The user was asked, so the log keeps what they were shown, whatever the tool's class. */
  readonly reviewed?: boolean;
  readonly diff?: string;
}

function isDetailed(call: Call, { reviewed = false }: Grounds): boolean {
  return call.class === "execute" || reviewed || call.tool === "take_screenshot";
}

/** Writes one entry for every call, and details for those that run code. No failure of it fails a call. */
export class CallLog implements Feature {
  private readonly entries: LogFile;
  private readonly details: LogFile;
  private maker: DetailsMaker;
  /** The calls under way that have no file in the unfinished folder yet, and those that have. */
  private readonly unmarked = new Map<Call, Grounds>();
  private readonly marked = new WeakSet<Call>();
  private markTimer: NodeJS.Timeout | undefined;

  constructor(private readonly host: Pick<Host, "log" | "settings">) {
    this.entries = new LogFile(entriesFile(), this.fileBytes);
    this.details = new LogFile(detailsFile(), this.fileBytes);
    this.maker = this.newMaker();
    host.settings.changed.on(() => {
      for (const file of [this.entries, this.details]) file.resize(this.fileBytes);
      this.maker = this.newMaker();
    });
    this.guarded(() => this.recover());
  }

  /** Leaves a record of a call that is about to wait or run, in case the daemon does not live to see it end. */
  begin(call: Call, grounds: Grounds): void {
    if (isDetailed(call, grounds)) {
      this.markUnfinished(call, grounds);
      return;
    }
    this.unmarked.set(call, grounds);
    this.markSlowCallsSoon();
  }

  async record(call: Call, grounds: Grounds, outcome: Outcome, reply: Reply): Promise<void> {
    this.unmarked.delete(call);
    const detailed = isDetailed(call, grounds);
    const output = detailed && (await this.maker.output(reply).catch((error) => ({ output: unread(error) })));
    const toolError = outcome === "tool_error" ? await this.maker.error(reply).catch(unread) : undefined;
    this.guarded(() => {
      const error = outcome === "ok" ? undefined : (toolError ?? this.firstLineOf(parsed<ToolResult>(reply)));
      this.entries.add({ ...this.entryOf(call, grounds, outcome, detailed), error });
      if (output) this.details.add(this.maker.of(call, grounds.diff, output));
      // At once, so that no kill can fall between the answer and its entry.
      this.flush();
      if (this.marked.has(call)) rmSync(unfinishedFile(call.id), { force: true });
    });
  }

  problems(): Problem[] {
    this.flush();
    const failure = this.entries.failure ?? this.details.failure;
    const lost = this.entries.lost + this.details.lost;
    if (!failure && lost === 0) return [];
    const state = failure ? `cannot be written: ${messageOf(failure)}` : "could not be written for a time";
    const message = `The call log ${state}.${lost > 0 ? ` ${lost} records are lost.` : ""}`;
    const mend = failure
      ? `${mendForWrite(failure)} The records kept in memory are then written.`
      : "`rigctl restart` clears this.";
    return [{ code: "call_log_unwritten", message, mend }];
  }

  close(): void {
    this.details.close();
    this.entries.close();
  }

  private get fileBytes(): number {
    return Math.floor((this.host.settings.current.callLog.maxMib * 2 ** 20) / 2 / (OLDER_FILES + 1));
  }

  private markSlowCallsSoon(): void {
    this.markTimer ??= setTimeout(() => this.markSlowCalls(), MARK_AFTER_MS).unref();
  }

  private markSlowCalls(): void {
    this.markTimer = undefined;
    for (const [call, grounds] of [...this.unmarked]) {
      if (Math.abs(Date.now() - call.startedAt) >= MARK_AFTER_MS) this.markUnfinished(call, grounds);
    }
    if (this.unmarked.size > 0) this.markSlowCallsSoon();
  }

  private markUnfinished(call: Call, grounds: Grounds): void {
    const running = call.decision !== "withdrawn";
    const detailed = isDetailed(call, grounds);
    this.unmarked.delete(call);
    this.marked.add(call);
    this.guarded(() => {
      const entry: LogEntry = {
        ...this.entryOf(call, grounds, running ? "outcome_unknown" : "daemon_unavailable", detailed),
        durationMs: undefined,
        error: `The daemon was killed while the call ${running ? "ran" : "waited for review"}.`,
      };
      const unfinished: Unfinished = { entry, details: detailed ? this.maker.of(call, grounds.diff) : undefined };
      mkdirSync(unfinishedFolder(), { recursive: true, mode: 0o700 });
      writeFileSync(unfinishedFile(call.id), JSON.stringify(unfinished), { mode: 0o600 });
    });
  }

  private newMaker(): DetailsMaker {
    return new DetailsMaker({ endpoints: this.host.settings.current.endpoints }, this.fileBytes);
  }

  private entryOf(call: Call, { by, diff }: Grounds, outcome: Outcome, detailed: boolean): LogEntry {
    return {
      v: LOG_VERSION,
      id: call.id,
      time: new Date(call.startedAt).toISOString(),
      agent: call.agent.name,
      pid: call.agent.pid,
      share: call.agent.share,
      project: call.project?.name.slice(0, MAX_LABEL_LENGTH),
      backend: call.backend?.name,
      why: call.why,
      tool: call.tool.slice(0, MAX_LABEL_LENGTH),
      class: call.class,
      decision: (call.decision ?? "none") as Decision,
      by,
      edited: diff ? true : undefined,
      durationMs: Math.max(0, Date.now() - call.startedAt),
      outcome,
      hasDetails: detailed || undefined,
    };
  }

  private firstLineOf(error: ToolResult): string {
    const [line = ""] = textOf(error).split("\n", 1);
    return this.maker.text(line.replace(/^Error \[\w+\]: /, ""), MAX_LABEL_LENGTH);
  }

  private flush(): void {
    this.details.flush();
    this.entries.flush();
  }

  private recover(): void {
    for (const { entry, details } of readUnfinished()) {
      this.entries.add(entry);
      if (details) this.details.add(details);
    }
    this.flush();
    rmSync(unfinishedFolder(), { recursive: true, force: true });
  }

  private guarded(work: () => void): void {
    try {
      work();
    } catch (err) {
      this.host.log.warn({ err }, "the call log missed a record");
    }
  }
}

const unread = (error: unknown): string => `[${messageOf(error)}]`;

const unfinishedFile = (id: string): string => join(unfinishedFolder(), `${id}.json`);
