import * as z from "zod";

const duration = (defaultMs: number, description: string): z.ZodDefault<z.ZodInt> =>
  z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .default(defaultMs)
    .describe(description);

export const daemonSection = {
  idleExitMs: duration(30 * 60_000, "An auto-started daemon exits after this long with no agent or command."),
  maxTools: z.int().min(30).default(80).describe("Most tools in an agent's list. The others can still be called."),
  prefer: z
    .array(z.string())
    .default([])
    .describe("IDE ids or backend kinds, best first, for a call that several backends could take."),
  ideWaitMs: duration(30_000, "How long a call waits for an IDE that has just vanished."),
  jobAfterMs: duration(50_000, "A call still unanswered after this long goes on as a job."),
  undeliveredMs: duration(10 * 60_000, "A call not delivered within this time is dropped."),
};
