import * as z from "zod";
import { textResult } from "../../common/results.ts";
import type { Jobs } from "../calls/jobs.ts";
import { globalTool, type OwnTool } from "../model/tool.ts";
import { answeredByPipeline } from "./catalog-tools.ts";

const input = z.object({ job_id: z.string().describe("From the `Error [pending]` answer.") });

export function jobTools(jobs: Jobs): OwnTool[] {
  const wait = globalTool({
    name: "wait_for_job",
    description:
      "Wait for a call that answered `Error [pending]`, and get its result. If it is still pending, call this again.",
    class: "read",
    input,
    run: answeredByPipeline,
  });
  const cancel = globalTool({
    name: "cancel_job",
    description: "Cancel a call that answered `Error [pending]`.",
    // Even a read-only agent may take back its own call.
    class: "read",
    input,
    async run({ job_id }, { agent }) {
      const call = jobs.find(agent, job_id);
      if (call.finished) return textResult(`Job ${job_id} had already finished. wait_for_job gives its result.`);
      const effect = call.started ? "It had started, so it may have taken effect." : "It did not run.";
      call.abort("cancelled", "The job was cancelled.");
      return textResult(`Job ${job_id} is cancelled. ${effect}`);
    },
  });
  return [wait, cancel];
}
