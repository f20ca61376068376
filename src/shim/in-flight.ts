import { isObject } from "../common/json.ts";
import type { Incoming, RequestId } from "../common/rpc.ts";

/** A read that was in flight this often when a daemon died may be what kills them. */
const MAX_SENDS = 10;

export interface Request {
  readonly id: RequestId;
  readonly message: Incoming;
  readonly line: Buffer;
  /** Whether the present daemon may have received it. */
  sent: boolean;
  sends: number;
}

/** Whether a request that a dead daemon may have run can be sent to the next one. */
export function isRepeatable({ message, sends }: Request, reads: readonly string[]): boolean {
  if (sends >= MAX_SENDS) return false;
  if (message.method !== "tools/call") return true;
  const { name, arguments: input } = message.params ?? {};
  return reads.includes((name === "call_ide_tool" && isObject(input) ? input.tool : name) as string);
}

const RESPONSE_ID = /^\{"jsonrpc":"2\.0","id":("(?:[^"\\]|\\.)*"|[-+.\de]+),/;

/** The id that a line from the daemon answers, read from its first bytes. */
export function answeredId(head: string): RequestId | undefined {
  const id = RESPONSE_ID.exec(head)?.[1];
  return id === undefined ? undefined : JSON.parse(id);
}
