import { rigctlAtTerminal, rigctlTerminal } from "./pty.ts";
import { until } from "./until.ts";

export const waitingCalls = async (box) => (await box.rigctlJson(["review"])).reviews;

/** The calls in review, once there are exactly `count`. */
export function untilWaiting(box, count = 1) {
  return until(`${count} calls wait for review`, async () => {
    const calls = await waitingCalls(box);
    return calls.length === count && calls;
  });
}

/** The one call in review, once a new daemon has taken the place of the one that held `call`. */
export function untilBack(box, call) {
  return until("the call is back in review", async () => (await waitingCalls(box)).find(({ id }) => id !== call.id));
}

/** Approves the one call that waits, as the user would, and returns it. */
export async function approveWaiting(box) {
  const [call] = await untilWaiting(box);
  const { code, text } = await rigctlAtTerminal(box, ["approve", call.id]);
  if (code !== 0) throw new Error(`rigctl approve exited with ${code}: ${text}`);
  return call;
}

/** Runs `rigctl ui` at a terminal, and returns the page's address. */
export async function startPage(box, args = [], options = {}) {
  const terminal = rigctlTerminal(box, ["ui", ...args], options);
  await terminal.untilShown("Ctrl+C stops");
  return { terminal, url: /http:\S+/.exec(terminal.text)[0] };
}
