import type { JsonObject } from "../json.ts";

/** A call in review, as `rigctl review --json` prints it and the page gets it. See `Review` in oversight.proto. */
export interface WaitingCall {
  readonly id: string;
  readonly agent: string;
  readonly share: string;
  readonly project: string;
  readonly projectPath: string;
  readonly backend: string;
  readonly product: string;
  readonly tool: string;
  readonly class: string;
  readonly askedBy: string;
  readonly startedAt: string;
  readonly reason?: string;
  readonly code?: string;
  readonly arguments: JsonObject;
}
