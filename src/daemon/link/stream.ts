import type { Readable, Writable } from "node:stream";
import { messageOf } from "../../common/errors.ts";
import { cutAtNewlines } from "../../common/wire/lines.ts";
import { Decoder, SHARED_STREAM_BYTES } from "./decode.ts";
import { LinkError, OversizeError } from "./errors.ts";
import type { Delivery, DeliveryEvents, Transport, TransportEvents } from "./transport.ts";

/** A socket, or a child's pipes. */
export interface StreamTarget {
  input: Readable;
  output: Writable;
  /** Ends whatever is behind the streams. */
  close(): void;
}

/** One JSON message a line. */
export class StreamTransport implements Transport {
  constructor(
    private readonly target: StreamTarget,
    events: TransportEvents,
  ) {
    const lost = (message: string): void => events.closed(new LinkError(message, { delivered: true }));
    const decoder = new Decoder(SHARED_STREAM_BYTES);
    const onPiece = (piece: Buffer, endsLine: boolean): void => {
      decoder.push(piece);
      if (endsLine) for (const message of decoder.takeMessages()) events.message(message);
    };
    const feed = (chunk: Buffer): void => {
      try {
        cutAtNewlines(chunk, onPiece);
      } catch (error) {
        if (!(error instanceof OversizeError)) throw error;
        events.closed(error);
      }
    };
    target.input.on("data", feed).on("close", () => lost("the server closed the connection"));
    for (const stream of [target.input, target.output]) stream.on("error", (error) => lost(messageOf(error)));
  }

  send(json: string, { failed }: DeliveryEvents): Delivery {
    const { output } = this.target;
    const delivered = output.writable;
    if (delivered) output.write(`${json}\n`);
    else queueMicrotask(() => failed(new LinkError("the server closed the connection", { delivered })));
    return { delivered, abandon() {} };
  }

  close(): void {
    this.target.close();
  }
}
