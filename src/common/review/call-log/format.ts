import { isObject, type JsonObject, parseJson } from "../../json.ts";

// docs/call-log.md describes these files. A release may add keys; any other change needs a new version.

export const LOG_VERSION = 1;

/** `none` is a call that failed before the policy saw it. `withdrawn` left review unanswered. */
export const DECISIONS = ["allowed", "approved", "rejected", "denied", "expired", "withdrawn", "none"] as const;

export type Decision = (typeof DECISIONS)[number];

export interface LogEntry {
  readonly v: number;
  readonly id: string;
  /** When the call arrived, in RFC 3339. */
  readonly time: string;
  readonly agent: string;
  readonly pid: number;
  readonly share?: string;
  readonly project?: string;
  readonly backend?: string;
  readonly why?: string;
  readonly tool: string;
  readonly class: string;
  readonly decision: Decision;
  /** The rule, preset or allowance that decided, or where the user did. */
  readonly by?: string;
  readonly edited?: boolean;
  /** Absent if the daemon was killed during the call. */
  readonly durationMs?: number;
  /** `ok`, `tool_error` or an error code. */
  readonly outcome: string;
  /** The first line of rig's own error, or the beginning of a backend's. */
  readonly error?: string;
  /** Whether details were written. They may have been rotated out since. */
  readonly hasDetails?: boolean;
}

export interface LogDetails {
  readonly v: number;
  readonly id: string;
  readonly projectPath?: string;
  /** As they ran, after any edit. */
  readonly arguments: JsonObject;
  /** The reviewer's edit. */
  readonly diff?: string;
  readonly output?: string;
  readonly images?: readonly { readonly mimeType: string; readonly data: string }[];
}

export type LoggedCall = LogEntry & Partial<LogDetails>;

/** What the agent was told of a failure, as whole as the log has it. */
export function failureOf({ outcome, output, error }: LoggedCall): string | undefined {
  return outcome === "ok" ? undefined : output || error;
}

/** What the log will say of a call if the daemon is killed now. */
export interface Unfinished {
  readonly entry: LogEntry;
  readonly details?: LogDetails;
}

/** Undefined for a line that is damaged, or from a later release. */
export function parseEntry(line: string): LogEntry | undefined {
  return asEntry(parseJson(line));
}

export function asEntry(value: unknown): LogEntry | undefined {
  if (!isObject(value) || value.v !== LOG_VERSION) return undefined;
  const whole = [value.id, value.time, value.agent, value.tool, value.outcome].every(
    (each) => typeof each === "string",
  );
  return whole && !Number.isNaN(Date.parse(value.time as string)) ? (value as unknown as LogEntry) : undefined;
}

export function asDetails(value: unknown): LogDetails | undefined {
  const whole = isObject(value) && value.v === LOG_VERSION && isObject(value.arguments);
  return whole ? (value as unknown as LogDetails) : undefined;
}
