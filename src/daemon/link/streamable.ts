import { type BodyReader, readReason } from "./body.ts";
import { Decoder, SHARED_STREAM_BYTES } from "./decode.ts";
import { isUnreachable, LinkError } from "./errors.ts";
import { eventSplitter } from "./events.ts";
import { HttpClient, type HttpResponse, type HttpTarget, isEventStream } from "./http.ts";
import { isRedirect, isSessionGone, statusError } from "./status.ts";
import { type Delivery, type DeliveryEvents, NO_ANSWER, type Transport, type TransportEvents } from "./transport.ts";

const REOPEN_STREAM_MS = 1000;
const GOODBYE_MS = 500;

/** MCP's Streamable HTTP. It holds the GET stream open: JetBrains IDEs drop a session without one. */
export class StreamableTransport implements Transport {
  private readonly client: HttpClient;
  private readonly headers: Record<string, string> = {
    "content-type": "application/json",
    accept: "application/json, text/event-stream",
  };
  private stream: Delivery | undefined;
  private reopenTimer: NodeJS.Timeout | undefined;
  private closed = false;

  constructor(
    private readonly target: HttpTarget,
    private readonly events: TransportEvents,
  ) {
    this.client = new HttpClient(target);
  }

  send(json: string, { failed, ended }: DeliveryEvents): Delivery {
    const isOpened = "mcp-protocol-version" in this.headers;
    const respond = (response: HttpResponse): BodyReader => {
      const { status } = response;
      const hadSession = "mcp-session-id" in this.headers;
      // MCP Steroid replaces a session that it does not know, so the id in any reply counts.
      const session = response.headers["mcp-session-id"];
      if (session) this.headers["mcp-session-id"] = String(session);
      const decoder = new Decoder();
      if (status < 300) return isEventStream(response) ? this.listen(decoder, ended) : this.read(decoder, ended);
      return readReason((body) => {
        const error = statusError(status, body);
        // Some servers give a call's JSON-RPC error an HTTP error status too.
        decoder.push(body);
        if (error.delivered && isOpened) this.receive(decoder);
        failed(error);
        if ((hadSession && isSessionGone(status, body)) || status === 401) this.events.closed(error);
      });
    };
    const request = { method: "POST", headers: this.headers, body: json, repeatable: !isOpened } as const;
    return this.client.send(request, respond, (error) => {
      failed(error);
      if (isUnreachable(error)) this.events.closed(error);
    });
  }

  opened(protocolVersion: string): void {
    this.headers["mcp-protocol-version"] = protocolVersion;
    this.openStream();
  }

  close(): void {
    this.closed = true;
    clearTimeout(this.reopenTimer);
    this.stream?.abandon();
    const hangUp = (): void => this.client.close();
    if ("mcp-session-id" in this.headers && this.target.isThere?.() !== false) {
      setTimeout(hangUp, GOODBYE_MS).unref();
      const respond = (): BodyReader => readReason(() => queueMicrotask(hangUp));
      this.client.send({ method: "DELETE", headers: this.headers, repeatable: true }, respond, hangUp);
    } else {
      queueMicrotask(hangUp);
    }
  }

  /** Asks in a way that is safe to lose, before a real call meets a session that the server has dropped. */
  private checkSession(): void {
    this.send('{"jsonrpc":"2.0","id":"alive","method":"ping"}', NO_ANSWER);
  }

  private openStream(again = false): void {
    if (this.target.isThere?.() === false) {
      this.events.closed(new LinkError("the server has ended", { delivered: true }));
      return;
    }
    const openedAt = performance.now();
    let carried = false;
    const reopen = (): void => {
      if (this.closed) return;
      const shortLived = performance.now() - openedAt < REOPEN_STREAM_MS;
      // JetBrains IDEs answer a session that they have lost with a stream that ends at once.
      if (shortLived && carried) this.checkSession();
      this.reopenTimer = setTimeout(() => this.openStream(true), shortLived ? REOPEN_STREAM_MS : 0);
    };
    const headers = { ...this.headers, accept: "text/event-stream" };
    const respond = (response: HttpResponse): BodyReader | undefined => {
      carried = response.status === 200;
      if (again && !carried) this.checkSession();
      return carried && isEventStream(response) ? this.listen(new Decoder(SHARED_STREAM_BYTES), reopen) : undefined;
    };
    this.stream = this.client.send({ method: "GET", headers, repeatable: true }, respond, (error) => {
      if (isUnreachable(error)) this.events.closed(error);
      else if (!isRedirect(error.status)) reopen();
    });
  }

  private listen(decoder: Decoder, ended: () => void): BodyReader {
    return { data: eventSplitter({ onData: decoder.push, onEvent: () => this.receive(decoder) }), end: ended };
  }

  private read(decoder: Decoder, ended: () => void): BodyReader {
    const end = (): void => {
      this.receive(decoder);
      ended();
    };
    return { data: decoder.push, end };
  }

  private receive(decoder: Decoder): void {
    for (const message of decoder.takeMessages()) this.events.message(message);
  }
}
