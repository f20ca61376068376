import { createParser } from "eventsource-parser";
import fc from "fast-check";
import { expect, test } from "vitest";
import { matchesWildcard } from "../../src/common/wildcard.ts";
import { joinParts, lineSplitter } from "../../src/common/wire/lines.ts";
import { readIncoming, resultLine } from "../../src/common/wire/rpc.ts";
import { Decoder } from "../../src/daemon/link/decode.ts";
import { eventSplitter } from "../../src/daemon/link/events.ts";
import { Outline, partsAt } from "../../src/daemon/link/json-scan.ts";
import { isErrorReply, parsed, RawJson } from "../../src/daemon/model/reply.ts";
import { answeredId } from "../../src/shim/in-flight.ts";

const SEEDED = { seed: 20270102, numRuns: 300 };
const awkward = fc.string({
  unit: fc.constantFrom('"', "\\", "{", "}", "[", "]", ":", ",", "\n", "é", "🙂", "a", " "),
  size: "medium",
});
const json = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 3 },
    awkward,
    fc.integer(),
    fc.boolean(),
    fc.constant(null),
    fc.array(tie("value"), { maxLength: 3 }),
    tie("object"),
  ),
  object: fc.dictionary(fc.oneof(awkward, fc.constantFrom("result", "id", "isError")), tie("value"), {
    maxKeys: 4,
    noNullPrototype: true,
  }),
}));
const chunkSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 });

function chunked(text, sizes) {
  const bytes = Buffer.from(text);
  const chunks = [];
  for (let at = 0; at < bytes.length; at += chunks.at(-1).length)
    chunks.push(bytes.subarray(at, at + sizes[chunks.length % sizes.length]));
  return chunks;
}

function outline(parts) {
  const found = new Outline();
  for (const part of parts) found.scan(part);
  return found;
}

test("events come out as a well-known parser gives them, however the bytes are cut", () => {
  const words = ["data", "data:", "data: ", "event: ", "id:", ":", " ", "é", "x", "\n", "\n\n", "\r", "\r\n"];
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...words), size: "medium" }), chunkSizes, (start, sizes) => {
      const stream = `${start}\n\n`;
      const [expected, seen, pieces] = [[], [], []];
      createParser({ onEvent: ({ event, data }) => expected.push([event ?? "message", data]) }).feed(stream);
      const feed = eventSplitter({
        onData: (piece) => pieces.push(piece),
        onEvent: (name) => seen.push([Buffer.from(name, "latin1").toString(), pieces.splice(0)]),
      });
      chunked(stream, sizes).forEach(feed);
      expect(seen.map(([name, data]) => [name.slice(0, 30), Buffer.concat(data).toString()])).toEqual(
        expected.map(([name, data]) => [name.slice(0, 30), data]),
      );
    }),
    { ...SEEDED, numRuns: 2000 },
  );
});

test("lines come out the same however the bytes are cut, and only those past the limit are refused", () => {
  const line = awkward.map((text) => text.replaceAll("\n", ""));
  fc.assert(
    fc.property(fc.array(line), chunkSizes, fc.integer({ min: 1, max: 150 }), (lines, sizes, limit) => {
      const seen = [];
      const feed = lineSplitter(limit, {
        onLine: (parts) => seen.push(joinParts(parts).toString()),
        onOverflow: () => seen.push(null),
      });
      chunked(lines.map((text) => `${text}\n`).join(""), sizes).forEach(feed);
      expect(seen).toEqual(lines.map((text) => (Buffer.byteLength(text) < limit ? `${text}\n` : null)));
    }),
    SEEDED,
  );
});

test("an outline finds the same members as a parser, and nothing in a message that is cut short", () => {
  fc.assert(
    fc.property(json.object, json.object, chunkSizes, fc.constantFrom(0, 2), (around, result, sizes, indent) => {
      const message = { ...around, result };
      const text = JSON.stringify(message, null, indent);
      const parts = chunked(text, sizes);
      const read = (member) => {
        const json = Buffer.concat(partsAt(parts, member)).toString().trim();
        expect(member.head.slice(0, 50)).toBe(json.slice(0, 50));
        return JSON.parse(json);
      };
      const values = (members) => Object.fromEntries([...members].map(([key, member]) => [key, read(member)]));
      const found = outline(parts);
      expect(values(found.envelope)).toEqual(message);
      expect(values(found.result)).toEqual(result);
      expect(outline(chunked(text.slice(0, -1), sizes)).isWhole).toBe(false);
    }),
    SEEDED,
  );
});

test("a large result passes as one line with the same value", () => {
  fc.assert(
    fc.property(json.object, awkward, fc.boolean(), (extra, unit, isError) => {
      const result = {
        ...extra,
        content: [{ type: "text", text: "".padEnd(70_000, `${unit}.`).toWellFormed() }],
        isError,
      };
      const text = JSON.stringify({ result, jsonrpc: "2.0", id: 7 }, null, 1).replaceAll("\n", "\r\n");
      const decoder = new Decoder();
      chunked(text, [65_537, 3, 999]).forEach(decoder.push);
      const [message] = decoder.takeMessages();
      expect(message.id).toBe(7);
      expect(message.result).toBeInstanceOf(RawJson);
      expect(joinParts(message.result.parts).toString()).not.toMatch(/[\r\n]/);
      expect(parsed(message.result)).toEqual(result);
      expect(isErrorReply(message.result)).toBe(isError);
    }),
    { ...SEEDED, numRuns: 40 },
  );
});

test("any line from a client is a message, a blank, or a JSON-RPC error", () => {
  fc.assert(
    fc.property(
      fc.oneof(
        fc.uint8Array().map(Buffer.from),
        json.value.map((value) => Buffer.from(JSON.stringify(value))),
      ),
      (line) => {
        const read = readIncoming(line);
        if (typeof read === "string") expect([-32700, -32600]).toContain(JSON.parse(read).error.code);
        else if (read) expect(read).toEqual(JSON.parse(line.toString()));
        else expect(line.toString().trim()).toBe("");
      },
    ),
    SEEDED,
  );
});

test("the shim reads any id from the start of its answer", () => {
  fc.assert(
    fc.property(
      fc.oneof(awkward, fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true, min: 1e-9 })),
      json.object,
      (id, result) => {
        expect(answeredId(resultLine(id, result))).toBe(id);
      },
    ),
    SEEDED,
  );
});

test("a wildcard matches what the same regular expression does", () => {
  const word = (...letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 6 });
  fc.assert(
    fc.property(word("a", "b", "*"), word("a", "b"), (pattern, text) => {
      expect(matchesWildcard(pattern, text)).toBe(new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text));
    }),
    { ...SEEDED, numRuns: 3000 },
  );
});
