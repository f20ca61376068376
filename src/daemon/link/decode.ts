import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { LIMITS } from "../../common/limits.ts";
import { joinParts } from "../../common/wire/lines.ts";
import { RPC_ERROR } from "../../common/wire/rpc.ts";
import { RAW_FROM_BYTES, RawJson } from "../model/reply.ts";
import { OversizeError } from "./errors.ts";
import { Outline, partsAt } from "./json-scan.ts";
import type { Message } from "./transport.ts";

const HUGE_BYTES = 512 * 1024;
const [CR, LF, SPACE] = [0x0d, 0x0a, 0x20];

/** A number with this many digits may not survive parsing. */
const LONG_NUMBER = /[:,[]\s*-?\d{16}/;

/**
 * On a stream that all calls share, a message past the limit is read on and dropped, to learn whose it was and to
 * spare the others. This is where it counts as endless.
 */
export const SHARED_STREAM_BYTES = 4 * LIMITS.backendMessageBytes;

/** Gathers one body, line or event after another. The work on a large one is spread over its chunks. */
export class Decoder {
  private parts: Buffer[] = [];
  private size = 0;
  private outline: Outline | undefined;

  constructor(private readonly maxBytes: number = LIMITS.backendMessageBytes) {}

  /** Throws `OversizeError` past `maxBytes`. It may overwrite the chunk's line breaks. */
  readonly push = (chunk: Buffer): void => {
    this.size += chunk.length;
    if (this.size > this.maxBytes) throw new OversizeError();
    if (this.size > LIMITS.backendMessageBytes) this.parts = [];
    else this.parts.push(chunk);
    if (this.outline) scan(this.outline, chunk);
    else if (this.size >= RAW_FROM_BYTES) this.outlined();
  };

  /** The JSON-RPC messages in what was pushed since the last take. */
  takeMessages(): Message[] {
    return [this.takeValue()].flat().filter(isMessage);
  }

  /** Its `result` is a `RawJson` if that is large, and an `OversizeError` if that is past the limit. */
  takeValue(): unknown {
    const value = this.value();
    this.clear();
    return value;
  }

  takeText(): string {
    const text = this.text();
    this.clear();
    return text;
  }

  private value(): unknown {
    const small = this.outline ? undefined : this.text();
    if (small !== undefined && !LONG_NUMBER.test(small)) return parseJson(small) ?? this.broken();
    const { isWhole, wellFormed, envelope, result } = this.outlined();
    if (this.size > LIMITS.backendMessageBytes) return this.shortMembers({ result: new OversizeError() });
    if (!wellFormed) return this.broken();
    const member = isWhole && envelope.get("result");
    if (member && result.size > 0) {
      if (this.size > HUGE_BYTES) collectGarbageLessOften();
      const heads = new Map([...result].map(([key, { head }]) => [key, head]));
      return this.shortMembers({ result: new RawJson(partsAt(this.parts, member), heads) });
    }
    // No client could be sent an error or a notification of this size, and parsing it would hold up every agent.
    if (isWhole && this.size > LIMITS.inlineResultBytes) {
      const error = { code: RPC_ERROR.internal, message: `its message has ${this.size} bytes, too many to send` };
      return this.shortMembers({ error });
    }
    return parseJson(small ?? this.text()) ?? this.broken();
  }

  /** An answer that is not JSON still ends its request, if it can be told which. */
  private broken(): JsonObject | undefined {
    const { isWhole, envelope } = this.outlined();
    const error = { code: RPC_ERROR.parse, message: "its answer is not valid JSON" };
    return isWhole && envelope.has("result") ? this.shortMembers({ result: undefined, error }) : undefined;
  }

  private shortMembers(others: JsonObject): JsonObject {
    const members = [...this.outlined().envelope].filter(([key]) => !Object.hasOwn(others, key));
    return { ...Object.fromEntries(members.map(([key, { head }]) => [key, parseJson(head)])), ...others };
  }

  private outlined(): Outline {
    if (!this.outline) {
      this.outline = new Outline();
      for (const part of this.parts) scan(this.outline, part);
    }
    return this.outline;
  }

  private text(): string {
    return joinParts(this.parts).toString();
  }

  private clear(): void {
    this.parts = [];
    this.size = 0;
    this.outline = undefined;
  }
}

function scan(outline: Outline, chunk: Buffer): void {
  // Line breaks in JSON can only be white space, and would split the line that goes to the agent.
  for (const lineBreak of [CR, LF]) {
    for (let at = chunk.indexOf(lineBreak); at >= 0; at = chunk.indexOf(lineBreak, at)) chunk[at] = SPACE;
  }
  outline.scan(chunk);
}

/** Servers print log lines among their messages, and some of those are JSON too. */
function isMessage(value: unknown): value is Message {
  if (!isObject(value)) return false;
  return value.method === undefined ? "result" in value || "error" in value : typeof value.method === "string";
}

/**
 * Buffers count against V8's heap limit, which in so small a heap means a full collection for every few
 * megabytes relayed. Not set at start-up, since any flag makes Node compile its own modules anew.
 */
function collectGarbageLessOften(): void {
  process.getBuiltinModule("node:v8").setFlagsFromString("--heap-growing-percent=400");
}
