import type { Readable, Writable } from "node:stream";
import { messageOf } from "../../common/errors.ts";
import { LIMITS, mebibytes } from "../../common/limits.ts";
import { lineSplitter } from "../../common/lines.ts";
import { decodeMessages } from "./decode.ts";
import { LinkError } from "./errors.ts";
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
    const feed = lineSplitter(LIMITS.backendMessageBytes, {
      onLine: (parts) => {
        for (const message of decodeMessages(parts)) events.message(message);
      },
      onOverflow: () => lost(`an answer is larger than ${mebibytes(LIMITS.backendMessageBytes)}`),
    });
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
