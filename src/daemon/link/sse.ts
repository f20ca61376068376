import { readReason } from "./body.ts";
import { Decoder, SHARED_STREAM_BYTES } from "./decode.ts";
import { isUnreachable, LinkError } from "./errors.ts";
import { eventSplitter } from "./events.ts";
import { HttpClient, type HttpTarget, isEventStream } from "./http.ts";
import { statusError } from "./status.ts";
import type { Delivery, DeliveryEvents, Transport, TransportEvents } from "./transport.ts";

/** MCP's older transport: one event stream brings every answer, and names the address to post to. */
export class SseTransport implements Transport {
  private readonly client: HttpClient;
  private postPath: string | undefined;
  /** The handshake's first message, which waits for that address. */
  private waiting: (() => void) | undefined;
  private isOpened = false;

  constructor(
    target: HttpTarget,
    private readonly events: TransportEvents,
  ) {
    this.client = new HttpClient(target);
    const lost = (message: string): void => events.closed(new LinkError(message, { delivered: true }));
    const decoder = new Decoder(SHARED_STREAM_BYTES);
    const receive = (name: string, streamPath: string): void => {
      if (name !== "endpoint") {
        for (const message of decoder.takeMessages()) events.message(message);
        return;
      }
      // Only the path is taken, so that a server cannot send our headers to another host.
      const address = URL.parse(decoder.takeText(), new URL(target.url).origin + streamPath);
      this.postPath = address ? address.pathname + address.search : undefined;
      if (!address) lost("the server named no address to post to");
      else this.waiting?.();
      this.waiting = undefined;
    };
    this.client.send(
      { method: "GET", headers: { accept: "text/event-stream" }, repeatable: true },
      (response) => {
        const { status, path } = response;
        if (status !== 200) return readReason((body) => events.closed(statusError(status, body)));
        const data = eventSplitter({ onData: decoder.push, onEvent: (name) => receive(name, path) });
        if (isEventStream(response)) return { data, end: () => lost("the server closed the connection") };
        lost("the answer is not an event stream");
        return undefined;
      },
      events.closed,
    );
  }

  send(json: string, outcome: DeliveryEvents): Delivery {
    if (this.postPath === undefined) {
      this.waiting = () => this.send(json, outcome);
      return { delivered: false, abandon() {} };
    }
    const failed = (error: LinkError): void => {
      outcome.failed(error);
      if (error.status === 404 || isUnreachable(error)) this.events.closed(error);
    };
    const headers = { "content-type": "application/json" };
    return this.client.send(
      { method: "POST", path: this.postPath, headers, body: json, repeatable: !this.isOpened },
      ({ status }) =>
        readReason((body) => {
          if (status >= 300) failed(statusError(status, body));
        }),
      failed,
    );
  }

  opened(): void {
    this.isOpened = true;
  }

  close(): void {
    this.client.close();
  }
}
