import { joinParts } from "../../common/lines.ts";
import type { ToolResult } from "../../common/results.ts";

/** A large JSON value that stays as the bytes it arrived in, since parsing costs more than relaying it. */
export class RawJson {
  constructor(
    /** One JSON object with no line break, in the chunks that it arrived in. */
    readonly parts: Buffer[],
    /** How the value of each of its members begins. */
    readonly heads: ReadonlyMap<string, string>,
  ) {}
}

/** A tool's result on its way through the daemon. */
export type Reply = ToolResult | RawJson;

/** The parsed value. Ask only where the content matters. */
export function parsed<Value>(value: Value | RawJson): Value {
  return value instanceof RawJson ? JSON.parse(joinParts(value.parts).toString()) : value;
}

export function isErrorReply(reply: Reply): boolean {
  return reply instanceof RawJson ? reply.heads.get("isError") === "true" : reply.isError === true;
}
