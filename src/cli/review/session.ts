import type { WaitingCall } from "../../common/review/waiting-call.ts";
import { connect } from "../daemon.ts";
import { note } from "../output.ts";
import { CallDialog } from "./dialog.ts";
import { Quit } from "./prompt.ts";
import { QueueWatch } from "./watch.ts";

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

const IDLE = {
  answering: "Nothing new waits for review.",
  hung: "rig's daemon does not answer; `rigctl restart` replaces it.",
  gone: "rig's daemon is not running.",
} as const;

async function reviewEach(queue: QueueWatch, once: boolean): Promise<void> {
  const seen = new WeakSet<WaitingCall>();
  for (let said: string | undefined; ; ) {
    const call = [...queue.calls.values()].find((each) => !seen.has(each));
    if (call) {
      seen.add(await new CallDialog(call, queue).run());
      said = undefined;
      continue;
    }
    if (said !== queue.state) note(`${IDLE[queue.state]}${once ? "" : " Watching for calls; Ctrl+C ends this."}`);
    if (once) return;
    said = queue.state;
    await queue.nextChange();
  }
}
