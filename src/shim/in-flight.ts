import { outcomeUnknown, type Ran, RigError } from "../common/errors.ts";
import { isObject } from "../common/json.ts";
import type { StopCommand } from "../common/wire/daemon-record.ts";
import type { Incoming, RequestId } from "../common/wire/rpc.ts";

/** A request that was in flight at a second death may be what kills them. */
const MAX_DEATHS = 2;
/** Bounds the connections that end before a daemon has said a word, which tell nothing of the request. */
const MAX_SENDS = 10;

export interface Request {
  readonly id: RequestId;
  readonly message: Incoming;
  readonly line: Buffer;
  /** Whether the present daemon may have received it. */
  sent: boolean;
  sends: number;
  /** How many daemons died while they were serving it. */
  deaths: number;
  /** The call that it waits for, if a daemon has held that for review. */
  heldAs?: string;
}

/** Why a request that a dead daemon may have run is not sent to the next one; undefined if it can be. */
export function refusalToRepeat(
  request: Request,
  reads: readonly string[],
  killedBy: StopCommand | undefined,
): RigError | undefined {
  const { message, deaths } = request;
  const isCall = message.method === "tools/call";
  const fate = killedBy ? `did not answer, and \`rigctl ${killedBy}\` killed it` : "went away";
  const lost = `rig's daemon ${fate} while this call was in flight.`;
  if (isCall && !reads.includes(toolOf(message))) return outcomeUnknown(lost);
  if (isCall && killedBy) return suspect(lost);
  if (deaths >= MAX_DEATHS) return suspect("rig's daemon died twice while this call was in flight.");
  return refusalToGoOn(request, "unknown");
}

/** Why a request has been tried often enough; undefined if it has not. */
export function refusalToGoOn({ sends }: Request, ran: Ran): RigError | undefined {
  if (sends < MAX_SENDS) return undefined;
  const dropped = `The connection to rig's daemon ended each of the ${sends} times that this call was sent.`;
  return new RigError("daemon_unavailable", dropped, { ran, next: "Run `rigctl doctor`." });
}

function toolOf({ params }: Incoming): string {
  const { name, arguments: input } = params ?? {};
  return (name === "call_ide_tool" && isObject(input) ? input.tool : name) as string;
}

function suspect(message: string): RigError {
  return new RigError("daemon_unavailable", message, {
    ran: "unknown",
    next: "It changes nothing, but may be the cause, so rig did not send it again. Ask for less, or in another way.",
  });
}

const RESPONSE_ID = /^\{"jsonrpc":"2\.0","id":("(?:[^"\\]|\\.)*"|[-+.\de]+),/;

/** The id that a line from the daemon answers, read from its first bytes. */
export function answeredId(head: string): RequestId | undefined {
  const id = RESPONSE_ID.exec(head)?.[1];
  return id === undefined ? undefined : JSON.parse(id);
}
