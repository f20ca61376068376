import { decodeMessages } from "./decode.ts";
import { LinkError } from "./errors.ts";
import { HttpClient, type HttpTarget, isEventStream, readBody, readEvents, statusError } from "./http.ts";
import type { Delivery, DeliveryEvents, Transport, TransportEvents } from "./transport.ts";

/** MCP's older transport: one event stream brings every answer, and names the address to post to. */
export class SseTransport implements Transport {
  private readonly client: HttpClient;
  private postPath: string | undefined;
  /** The handshake's first message, which waits for that address. */
  private waiting: (() => void) | undefined;

  constructor(
    target: HttpTarget,
    private readonly events: TransportEvents,
  ) {
    this.client = new HttpClient(target);
    const lost = (message: string): void => events.closed(new LinkError(message, { delivered: true }));
    const onEvent = (name: string, data: Buffer): void => {
      if (name !== "endpoint") {
        for (const message of decodeMessages([data])) events.message(message);
        return;
      }
      // Only the path is taken, so that a server cannot send our headers to another host.
      const address = URL.parse(data.toString(), target.url);
      this.postPath = address ? address.pathname + address.search : undefined;
      if (!address) lost("the server named no address to post to");
      else this.waiting?.();
      this.waiting = undefined;
    };
    this.client.send(
      { method: "GET", headers: { accept: "text/event-stream" } },
      (response) => {
        const { status } = response;
        if (status !== 200) return readBody((body) => events.closed(statusError(status, body)));
        if (isEventStream(response)) return readEvents(onEvent, () => lost("the server closed the connection"));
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
      if (error.status === 404 || (!error.delivered && error.status === undefined)) this.events.closed(error);
    };
    return this.client.send(
      { method: "POST", path: this.postPath, headers: { "content-type": "application/json" }, body: json },
      ({ status }) =>
        readBody((body) => {
          if (status >= 300) failed(statusError(status, body));
        }),
      failed,
    );
  }

  close(): void {
    this.client.close();
  }
}
