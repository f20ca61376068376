import { RigError } from "../../common/errors.ts";
import { editableText, extensionOf, languageOf, lineCount, scriptOf } from "../../common/script.ts";
import { scriptDiff } from "../../common/script-diff.ts";
import type { WaitingCall } from "../../common/waiting-call.ts";
import { OversightService } from "../../gen/rig/v1/oversight_pb.ts";
import { connect } from "../daemon.ts";
import { colors, counted, note, print } from "../output.ts";
import { editInEditor } from "./editor.ts";
import { ask, dropTypedAhead, Quit } from "./prompt.ts";
import { describeCall, diffLines, renderCall } from "./render.ts";
import { QueueWatch } from "./watch.ts";

const { method } = OversightService;
const CHOICES = "[a]pprove, [e]dit, [r]eject, [s]kip, [q]uit: ";

/** Shows each waiting call and asks what to do with it, until the user quits. With `once`, until none is left. */
export async function reviewAtTerminal(once: boolean): Promise<void> {
  const queue = new QueueWatch();
  const watching = queue.run(await connect());
  try {
    await Promise.race([watching, queue.nextChange().then(() => reviewEach(queue, once))]);
  } catch (error) {
    if (!(error instanceof Quit)) throw error;
  }
}

async function reviewEach(queue: QueueWatch, once: boolean): Promise<void> {
  const shown = new WeakSet<WaitingCall>();
  for (let idle = false; ; ) {
    const call = [...queue.calls.values()].find((each) => !shown.has(each));
    if (call) {
      shown.add(call);
      await reviewOne(queue, call);
    } else {
      if (!idle) note(`Nothing new waits for review.${once ? "" : " Watching for calls; Ctrl+C ends this."}`);
      if (once) return;
      await queue.nextChange();
    }
    idle = !call;
  }
}

async function reviewOne(queue: QueueWatch, call: WaitingCall): Promise<void> {
  const gone = new AbortController();
  const stopWatching = queue.changed.on(() => queue.calls.get(call.id) === call || gone.abort());
  const draft = new Draft(call);
  print(`\n${renderCall(call)}\n\n`);
  try {
    for (let answered = false; !answered; ) {
      answered = await askOnce(queue, draft, gone.signal).catch((error) => {
        if (!(error instanceof RigError)) throw error;
        note(`${error.message} ${error.next}`);
        return false;
      });
    }
  } catch (error) {
    if (!gone.signal.aborted) throw error;
    note(`Call ${call.id} no longer waits: it was answered elsewhere, expired, or its agent left.`);
  } finally {
    stopWatching();
  }
}

/** Returns whether the user is done with the call. */
async function askOnce(queue: QueueWatch, draft: Draft, gone: AbortSignal): Promise<boolean> {
  const { call } = draft;
  await dropTypedAhead();
  gone.throwIfAborted();
  // The start of a long script has scrolled away by now, so this says again what is being decided.
  note(`${describeCall(call)}: ${draft.summary}. ${counted(queue.calls.size, "call")} in review.`);
  const choice = (await ask(CHOICES, gone)).toLowerCase();
  const answer = { id: call.id, by: "terminal", backend: call.backend, edited: draft.edited };
  if (/^(q|quit)$/.test(choice)) throw new Quit();
  if (/^(a|approve|y|yes)$/.test(choice)) {
    await queue.daemon.call(method.approve, { answer });
    note("Approved.");
    return true;
  }
  if (/^(r|reject|n|no)$/.test(choice)) {
    const message = await ask("Message for the agent (optional): ", gone);
    await queue.daemon.call(method.reject, { answer, message });
    note("Rejected.");
    return true;
  }
  if (/^(e|edit)$/.test(choice)) draft.edit();
  return /^(s|skip)$/.test(choice);
}

/** A call's text with the user's edits so far. */
class Draft {
  private readonly submitted: string;
  private text: string;

  constructor(readonly call: WaitingCall) {
    this.submitted = editableText(call.arguments);
    this.text = this.submitted;
  }

  get edited(): string | undefined {
    return this.text === this.submitted ? undefined : this.text;
  }

  get summary(): string {
    return `${counted(lineCount(this.text), "line")}${this.edited === undefined ? "" : ", edited"}`;
  }

  edit(): void {
    this.text = editInEditor(this.text, extensionOf(languageOf(this.call.tool, scriptOf(this.call.arguments))));
    if (this.edited === undefined) note("Nothing was changed.");
    else print(`\n${colors.bold("your edit")}\n${diffLines(scriptDiff(this.submitted, this.text))}\n\n`);
  }
}
