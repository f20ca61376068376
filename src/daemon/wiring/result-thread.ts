// The thread that works on large results. The modules loaded for their side effect each define a task.
import { parentPort } from "node:worker_threads";
import { joinParts } from "../../common/wire/lines.ts";
import "../backends/jetbrains/result-tasks.ts";
import "../backends/remote/translate.ts";
import "../calls/results.ts";
import { RawJson } from "../model/reply.ts";
import "../model/result-text.ts";
import { RESULT_TASKS } from "../model/result-task.ts";
import { asBuffer, type TaskAnswer, type TaskRequest } from "../model/result-thread.ts";
import "../oversight/details.ts";
import "../shares/answers.ts";

parentPort?.on("message", ({ name, json, inputs }: TaskRequest) => {
  const task = RESULT_TASKS.get(name);
  if (!task) throw new Error(`the thread lacks the task ${name}`);
  const value = task(JSON.parse(asBuffer(json).toString()), ...(inputs as never[]));
  const raw = value instanceof RawJson ? { json: joinParts(value.parts), heads: value.heads } : undefined;
  const answer: TaskAnswer = raw ? { raw } : { value };
  parentPort?.postMessage(answer, raw && [raw.json.buffer as ArrayBuffer]);
});
