import type { ToolResult } from "../../common/results.ts";

/** A large JSON value that stays as the bytes it arrived in, since parsing costs more than relaying it. */
export class RawJson {
  constructor(
    /** One line of JSON. */
    readonly bytes: Buffer,
    /** The bytes of each top-level member, if the value is an object. */
    readonly members: ReadonlyMap<string, Buffer>,
  ) {}
}

/** A tool's result on its way through the daemon. */
export type Reply = ToolResult | RawJson;

/** The parsed value. Ask only where the content matters. */
export function parsed<Value>(value: Value | RawJson): Value {
  return value instanceof RawJson ? JSON.parse(value.bytes.toString()) : value;
}

export function isErrorReply(reply: Reply): boolean {
  return reply instanceof RawJson ? reply.members.get("isError")?.toString() === "true" : reply.isError === true;
}
