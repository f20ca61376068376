import { randomBytes } from "node:crypto";
import { abortable, Emitter } from "../../common/async.ts";
import { CHECK_BEFORE_REPEATING, type ErrorCode, RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import type { RequestId } from "../../common/wire/rpc.ts";
import type { Agent } from "../model/agent.ts";
import type { Backend, Progress } from "../model/backend.ts";
import type { Call } from "../model/call.ts";
import type { KeptCall, Origin } from "../model/keeper.ts";
import type { Project } from "../model/project.ts";
import type { Reply } from "../model/reply.ts";
import type { ToolClass } from "../model/tool.ts";

/** Differs from one daemon to the next, so that an old job's id never means a new job. */
const ID_PREFIX = randomBytes(3).toString("hex");
let callsStarted = 0;

/** The codes for a call that was cut short, rather than refused. */
const INTERRUPTIONS: readonly ErrorCode[] = ["cancelled", "timeout", "backend_unavailable", "daemon_unavailable"];

export class RunningCall implements Call, KeptCall {
  readonly id = ID_PREFIX + (++callsStarted).toString(36);
  readonly startedAt = Date.now();
  readonly notes: string[] = [];
  readonly progressed = new Emitter<Progress>();
  readonly requests = new Set<RequestId>();
  jobId: string | undefined;
  arguments: JsonObject;
  class: ToolClass = "edit";
  asksItself = false;
  project?: Project;
  backend?: Backend;
  why?: string;
  decision?: string;
  /** Whether a backend, or one of rig's own tools, may be acting on it. */
  delivered = false;
  /** How often it was delivered as a read, and no answer came. */
  lostReads = 0;
  /** What it waits for, if it is held up. */
  waiting: string | undefined;
  /** Its result, once the pipeline has started it. Never rejects. */
  reply!: Promise<Reply>;
  /** Epoch milliseconds. */
  finishedAt: number | undefined;
  private readonly controller = new AbortController();
  private dropTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly agent: Agent,
    readonly tool: string,
    /** As the agent gave them, with `project_name`. */
    readonly given: JsonObject,
    private readonly undeliveredMs: number,
    readonly origin?: Origin,
  ) {
    this.arguments = given;
  }

  get signal(): AbortSignal {
    return this.controller.signal;
  }

  get finished(): boolean {
    return this.finishedAt !== undefined;
  }

  /** Whether anything may have acted on it, now or in an earlier try. */
  get started(): boolean {
    return this.delivered || this.lostReads > 0;
  }

  /** Whether its agent's shim would take it to the next daemon. */
  get isHeld(): boolean {
    return this.agent.keeper?.holds(this) === true;
  }

  /** What it is doing, to follow "waits for". */
  get activity(): string {
    return this.waiting ?? `${this.backend?.product ?? "rig"} to finish ${this.tool}`;
  }

  readonly progress = (update: Progress): void => this.progressed.emit(update);

  readonly waitingFor = (what: string): void => {
    if (what === this.waiting || this.finished) return;
    this.waiting = what;
    this.progress({ message: `Waiting for ${what}` });
    this.dropTimer ??= setTimeout(() => {
      if (!this.delivered) this.abort("timeout", `The call was dropped after waiting too long for ${this.waiting}.`);
    }, this.undeliveredMs);
  };

  hold(): void {
    this.agent.keeper?.hold(this);
  }

  /** A held call must not run before this resolves, or a kill could have it run twice. */
  async release(): Promise<void> {
    const { keeper } = this.agent;
    if (keeper) await abortable(keeper.release(this), this.signal);
  }

  abort(code: ErrorCode, message: string): void {
    const unsure = this.delivered && this.class !== "read";
    const next = unsure ? CHECK_BEFORE_REPEATING : "Call it again if it is still wanted.";
    this.controller.abort(new RigError(code, message, { ran: unsure ? "unknown" : "no", next }));
  }

  /** Whoever throws knows only of its own step, and may say "did not run" of a read that was under way. */
  corrected(error: RigError): RigError {
    const interrupted = this.delivered && this.class === "read" && INTERRUPTIONS.includes(error.code);
    if (error.ran !== "no" || !(interrupted || this.lostReads > 0)) return error;
    const ran = this.class === "read" ? "read" : "unknown";
    return new RigError(error.code, error.message, { ran, next: error.next, cause: error.cause });
  }

  finish(): void {
    this.finishedAt = Date.now();
    clearTimeout(this.dropTimer);
    if (this.isHeld) this.release().catch(() => {});
  }
}
