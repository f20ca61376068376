import type { ToolResult } from "../../common/results.ts";
import { sizeOf } from "../../common/wire/lines.ts";
import { packed, parsed, RawJson, type Reply } from "./reply.ts";
import { inResultThread } from "./result-thread.ts";

/** The largest result that a task does in place: one that only parses, and one that matches patterns or writes. */
const IN_PLACE_BYTES = { light: 2 * 1024 * 1024, heavy: 128 * 1024 };

type Weight = keyof typeof IN_PLACE_BYTES;
type Work<Inputs extends unknown[], Value> = (result: ToolResult, ...inputs: Inputs) => Value;

/** Every task of the modules that are loaded, by name. wiring/result-thread.ts has to load them all. */
export const RESULT_TASKS = new Map<string, Work<never[], unknown>>();

/**
 * Makes `work` on a parsed result safe for one of any size: for a large one, it runs in another thread. So its
 * inputs and its value must be plain data.
 */
export function resultTask<Inputs extends unknown[], Value>(
  name: string,
  weight: Weight,
  work: Work<Inputs, Value>,
): (reply: Reply, ...inputs: Inputs) => Promise<Value> {
  RESULT_TASKS.set(name, work as unknown as Work<never[], unknown>);
  return async (reply, ...inputs) =>
    reply instanceof RawJson && sizeOf(reply.parts) > IN_PLACE_BYTES[weight]
      ? (inResultThread(name, reply, inputs) as Promise<Value>)
      : work(parsed<ToolResult>(reply), ...inputs);
}

/** A task that gives a changed result. If `change` returns the one that it was given, the reply stays as it came. */
export function resultRewrite<Inputs extends unknown[]>(
  name: string,
  weight: Weight,
  change: Work<Inputs, ToolResult>,
): (reply: Reply, ...inputs: Inputs) => Promise<Reply> {
  const task = resultTask(name, weight, (result, ...inputs: Inputs) => {
    const changed = change(result, ...inputs);
    return changed === result ? undefined : packed(changed);
  });
  return async (reply, ...inputs) => (await task(reply, ...inputs)) ?? reply;
}
