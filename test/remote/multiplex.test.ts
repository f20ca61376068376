import { once } from "node:events";
import { PassThrough, Transform } from "node:stream";
import fc from "fast-check";
import { expect, test } from "vitest";
import { Multiplexer } from "../../src/common/wire/multiplex.ts";

/** A pipe that delivers in pieces of this size. */
const pipe = (size) =>
  new Transform({
    transform(chunk, _encoding, done) {
      setImmediate(() => {
        for (let at = 0; at < chunk.length; at += size) this.push(chunk.subarray(at, at + size));
        done();
      });
    },
  });

function ends(connection, pieceSize = 65_536) {
  const [up, down] = [pipe(pieceSize), pipe(pieceSize)];
  const ended = (cause) => expect.fail(cause);
  new Multiplexer(up, down, { connection, ended });
  return new Multiplexer(down, up, { ended });
}

async function echoed(channel, bytes) {
  channel.write(bytes);
  const chunks = [];
  let length = 0;
  for await (const chunk of channel) {
    chunks.push(chunk);
    length += chunk.length;
    if (length >= bytes.length) break;
  }
  return Buffer.concat(chunks);
}

test("each connection gets its own bytes back, however the pipes cut them", async () => {
  const sizes = fc.array(fc.oneof(fc.integer({ min: 1, max: 20 }), fc.integer({ min: 30_000, max: 700_000 })), {
    maxLength: 4,
  });
  await fc.assert(
    fc.asyncProperty(sizes, fc.constantFrom(1001, 32_777, 65_536), async (lengths, pieceSize) => {
      const listener = ends((channel) => channel.pipe(channel), pieceSize);
      const sent = lengths.map((length, index) => Buffer.alloc(length, `connection ${index};`));
      const received = await Promise.all(sent.map((bytes) => echoed(listener.open(), bytes)));
      expect(received.map((bytes, index) => bytes.equals(sent[index]))).not.toContain(false);
    }),
    { seed: 9, numRuns: 25 },
  );
});

test("a connection that is not read holds up only itself", async () => {
  const far = [];
  const listener = ends((channel) => far.push(channel) > 1 && channel.pipe(channel));
  listener.open().write(Buffer.alloc(8 * 2 ** 20));
  expect(await echoed(listener.open(), Buffer.alloc(2 ** 20))).toHaveLength(2 ** 20);
  expect(far[0].readableLength).toBeLessThanOrEqual(2 ** 19);
});

test("the last words before a close arrive", async () => {
  const channel = ends((far) => far.end(Buffer.alloc(2 ** 20))).open();
  const closed = once(channel, "close");
  expect(Buffer.concat(await channel.toArray())).toHaveLength(2 ** 20);
  await closed;
});

const frame = (type, id, length = 0) => Buffer.from([type, 0, 0, 0, id, 0, 0, 0, length, ...Buffer.alloc(length)]);

test.each([
  ["another format", [frame(1, 2)], "would not"],
  ["a channel opened twice", [frame(2, 1), frame(2, 1)], "would not"],
  ["data past the window", [frame(2, 1), ...Array(1000).fill(frame(3, 1, 200))], "would not"],
  ["an end that never reads", [frame(2, 1), ...Array(10_000).fill(frame(3, 1, 1))], "does not read", true],
])("%s ends it", async (_what, frames, cause, isRead = false) => {
  const input = new PassThrough();
  const connection = (channel) => isRead && channel.resume();
  const ended = new Promise((resolve) => new Multiplexer(input, new PassThrough(), { connection, ended: resolve }));
  for (const each of frames) input.write(each);
  expect(await ended).toContain(cause);
});
