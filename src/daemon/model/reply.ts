import type { ToolResult } from "../../common/results.ts";
import { joinParts } from "../../common/wire/lines.ts";

/** Below this size, parsing a message is as cheap as finding its members. */
export const RAW_FROM_BYTES = 32 * 1024;
/** How much of a member's value counts as its beginning. */
export const HEAD_LENGTH = 256;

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

/** A result that is large as JSON goes on as that, so that nobody has to serialise it again. */
export function packed(result: ToolResult): Reply {
  const members = Object.entries(result).flatMap(([key, value]) =>
    value === undefined ? [] : { key, json: JSON.stringify(value) },
  );
  const text = `{${members.map(({ key, json }) => `${JSON.stringify(key)}:${json}`).join()}}`;
  if (text.length < RAW_FROM_BYTES) return result;
  return new RawJson([Buffer.from(text)], new Map(members.map(({ key, json }) => [key, json.slice(0, HEAD_LENGTH)])));
}

export function isErrorReply(reply: Reply): boolean {
  return reply instanceof RawJson ? reply.heads.get("isError") === "true" : reply.isError === true;
}
