import { RigError } from "../../common/errors.ts";
import { type ExactScope, exactScope } from "../../common/review/exact-scope.ts";
import { visibleLine } from "../../common/visible.ts";
import { HANDSHAKE_MS } from "../../common/wire/daemon-record.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import { counted, note, print } from "../output.ts";
import { localTime } from "../time.ts";
import { TerminalDraft } from "./draft.ts";
import { dropTypedAhead, Prompt, Quit } from "./prompt.ts";
import { describeCall, renderCall } from "./render.ts";
import { ShownCall } from "./shown-call.ts";
import type { WatchedCall } from "./waiting.ts";
import type { QueueWatch } from "./watch.ts";

const { method } = OversightService;
const HOUR_MS = 3_600_000;
const IN_TIME = { timeoutMs: HANDSHAKE_MS };

function describeScope({ tool, project, share }: WatchedCall): string {
  const whose = share ? `the agents of the share ${share}` : "all agents";
  return visibleLine(`${tool}${project ? ` in ${project}` : ""} for ${whose}`);
}

/** Asks about one call. Whatever becomes of the call, only the user ends this, so no typing lands on another. */
export class CallDialog {
  private readonly call: ShownCall;
  private readonly draft: TerminalDraft;
  private readonly scope: ExactScope | undefined;
  private readonly prompt = new Prompt();
  private told: string | undefined;

  constructor(
    call: WatchedCall,
    private readonly queue: QueueWatch,
  ) {
    this.call = new ShownCall(call, queue);
    this.draft = new TerminalDraft(call);
    this.scope = exactScope(call);
  }

  /** Resolves with the call as it was when the user answered or skipped it. */
  async run(): Promise<WatchedCall> {
    const stopWatching = this.queue.changed.on(() => {
      this.call.follow();
      if (this.prompt.isOpen) this.tellNews();
    });
    print(`\n${renderCall(this.call.shown)}\n\n`);
    try {
      for (;;) {
        const done = await this.askOnce().catch((error) => {
          if (!(error instanceof RigError)) throw error;
          note(`${error.message} ${error.next}`);
        });
        if (done) return done;
      }
    } finally {
      stopWatching();
    }
  }

  private tellNews(): void {
    const { trouble } = this.call;
    if (trouble !== this.told) this.prompt.interject(trouble ?? "The call waits for your answer again.");
    this.told = trouble;
  }

  private async askOnce(): Promise<WatchedCall | undefined> {
    const { call, draft, scope } = this;
    await dropTypedAhead();
    // The start of a long script has scrolled away by now, so this says again what is being decided.
    note(`${describeCall(call.shown)}: ${draft.summary}. ${counted(this.queue.calls.size, "call")} in review.`);
    if (scope)
      note(`"hour" approves it, and allows ${describeScope(call.shown)} for an hour, calls that wait included.`);
    this.tellNews();
    const choices = `[a]pprove, ${scope ? "[h]our, " : ""}[e]dit, [r]eject, [s]kip, [q]uit: `;
    const choice = (await this.prompt.ask(choices)).toLowerCase();
    if (/^(q|quit)$/.test(choice)) throw new Quit();
    if (/^(s|skip)$/.test(choice)) return call.current ?? call.shown;
    if (/^(a|approve|y|yes)$/.test(choice)) return this.approve(undefined);
    if (/^(h|hour)$/.test(choice) && scope) return this.approve(scope);
    if (/^(r|reject|n|no)$/.test(choice)) return this.reject();
    if (/^(e|edit)$/.test(choice)) draft.edit();
    return undefined;
  }

  private async approve(scope: ExactScope | undefined): Promise<WatchedCall | undefined> {
    const call = this.answerable();
    if (!call) return undefined;
    if (call.backend !== this.call.shown.backend) {
      this.call.shown = call;
      print(`\n${renderCall(call)}\n\n`);
      this.draft.showEdit();
      note("Nothing was sent: the call has moved to another backend since it was shown.");
      return undefined;
    }
    const { daemon } = this.queue;
    await daemon.call(method.approve, { answer: this.answerTo(call) }, IN_TIME);
    note("Approved.");
    if (!scope) return call;
    // Only now, or the allowance would let this call go without the user's edit.
    const { allowance } = await daemon.call(method.allow, { scope, forMs: HOUR_MS }, IN_TIME);
    if (allowance) {
      const { id, expiresAt } = allowance;
      note(`Allowed ${describeScope(call)} until ${localTime(expiresAt)}. \`rigctl allow --revoke ${id}\` ends that.`);
    }
    return call;
  }

  private async reject(): Promise<WatchedCall | undefined> {
    const { draft } = this;
    draft.message = await this.prompt.ask("Message for the agent (optional): ", draft.message);
    const call = this.answerable();
    if (!call) return undefined;
    await this.queue.daemon.call(method.reject, { answer: this.answerTo(call), message: draft.message }, IN_TIME);
    note("Rejected.");
    return call;
  }

  private answerable(): WatchedCall | undefined {
    const { current, trouble } = this.call;
    if (current && this.queue.state === "answering") return current;
    note(`Nothing was sent. ${trouble}`);
    return undefined;
  }

  private answerTo({ id, backend }: WatchedCall): { id: string; by: string; backend: string; edited?: string } {
    return { id, by: "terminal", backend, edited: this.draft.edited };
  }
}
