import type { Transform } from "node:stream";
import { messageOf } from "../../common/errors.ts";
import { LIMITS, mebibytes } from "../../common/limits.ts";
import { OversizeError } from "./errors.ts";

/** A body that carries no result is only searched for a reason. */
const REASON_BYTES = 1024 * 1024;
const INFLATED_CHUNK_BYTES = 64 * 1024;

/** Takes a response's body. What `data` throws fails the request. */
export interface BodyReader {
  data(chunk: Buffer): void;
  end(): void;
}

/** Keeps how a body begins. */
export function readReason(done: (start: Buffer) => void): BodyReader {
  const parts: Buffer[] = [];
  let size = 0;
  return {
    data(chunk) {
      if (size < REASON_BYTES) parts.push(chunk);
      size += chunk.length;
      if (size > LIMITS.backendMessageBytes) throw new Error(`the error is larger than ${mebibytes(size)}`);
    },
    end: () => done(Buffer.concat(parts)),
  };
}

/** Decodes a compressed body for `reader`, on Node's thread pool, until `signal` aborts. */
export function inflating(
  encoding: string,
  reader: BodyReader,
  signal: AbortSignal,
  failed: (error: unknown) => void,
): BodyReader {
  let inflater: Transform | undefined;
  const pump = (from: Transform): void => {
    signal.addEventListener("abort", () => from.destroy());
    from.on("data", (chunk: Buffer) => {
      try {
        if (!from.destroyed) reader.data(chunk);
      } catch (error) {
        failed(error);
      }
    });
    from.on("end", () => reader.end());
    from.on("error", (error) => failed(new Error(`the answer is not valid ${encoding}: ${messageOf(error)}`)));
  };
  return {
    data(chunk) {
      if (chunk.length === 0) return;
      if (!inflater) {
        inflater = inflaterFor(encoding, chunk);
        pump(inflater);
      }
      if (inflater.writableLength > LIMITS.backendMessageBytes) throw new OversizeError();
      inflater.write(chunk);
    },
    // Servers also name an encoding for an empty body.
    end: () => void (inflater ?? reader).end(),
  };
}

function inflaterFor(encoding: string, start: Buffer): Transform {
  const zlib = process.getBuiltinModule("node:zlib");
  const options = { chunkSize: INFLATED_CHUNK_BYTES };
  switch (encoding) {
    case "gzip":
    case "x-gzip":
      return zlib.createGunzip(options);
    case "deflate":
      // Some servers leave out the zlib header, which starts with compression method 8.
      return start.readUInt8() % 16 === 8 ? zlib.createInflate(options) : zlib.createInflateRaw(options);
    case "br":
      return zlib.createBrotliDecompress(options);
    default:
      throw new Error(`the answer is encoded as ${encoding.slice(0, 40)}, and rig reads only gzip, deflate and br`);
  }
}
