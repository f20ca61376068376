import { decodeMessages } from "./decode.ts";
import { LinkError } from "./errors.ts";
import {
  type BodyReader,
  HttpClient,
  type HttpResponse,
  type HttpTarget,
  isEventStream,
  isSessionGone,
  readBody,
  readEvents,
  statusError,
} from "./http.ts";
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
    const respond = (response: HttpResponse): BodyReader => {
      const { status } = response;
      const hadSession = "mcp-session-id" in this.headers;
      // MCP Steroid replaces a session that it does not know, so the id in any reply counts.
      const session = response.headers["mcp-session-id"];
      if (session) this.headers["mcp-session-id"] = String(session);
      if (status < 300 && isEventStream(response)) return this.listen(ended);
      return readBody((body) => {
        if (status < 300) {
          this.receive(body);
          ended();
          return;
        }
        const error = statusError(status, body);
        // Some servers give a call's JSON-RPC error an HTTP error status too.
        if (error.delivered && "mcp-protocol-version" in this.headers) this.receive(body);
        failed(error);
        if ((hadSession && isSessionGone(status, body)) || status === 401) this.events.closed(error);
      });
    };
    return this.client.send({ method: "POST", headers: this.headers, body: json }, respond, (error) => {
      failed(error);
      if (!error.delivered) this.events.closed(error);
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
    const goodbye =
      "mcp-session-id" in this.headers && this.target.isThere?.() !== false
        ? this.client.fetch({ method: "DELETE", headers: this.headers }, AbortSignal.timeout(GOODBYE_MS))
        : Promise.resolve();
    goodbye.catch(() => {}).then(() => this.client.close());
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
      return carried && isEventStream(response) ? this.listen(reopen) : undefined;
    };
    this.stream = this.client.send({ method: "GET", headers }, respond, (error: LinkError) => {
      if (error.delivered) reopen();
      else this.events.closed(error);
    });
  }

  private listen(ended: () => void): BodyReader {
    return readEvents((_name, data) => this.receive([data]), ended);
  }

  private receive(parts: Buffer[]): void {
    for (const message of decodeMessages(parts)) this.events.message(message);
  }
}
