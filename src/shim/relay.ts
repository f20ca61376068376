import type { Socket } from "node:net";
import type { Readable, Writable } from "node:stream";
import { type RigError, toRigError } from "../common/errors.ts";
import { LIMITS } from "../common/limits.ts";
import { errorResult } from "../common/results.ts";
import { type DaemonRecord, HANDSHAKE_MS, killedBy, Unresponsive } from "../common/wire/daemon-record.ts";
import { joinParts, lineSplitter } from "../common/wire/lines.ts";
import {
  errorLine,
  MAX_ID_BYTES,
  messageLine,
  type RequestId,
  RPC_ERROR,
  readIncoming,
  resultLine,
  tooLargeLine,
} from "../common/wire/rpc.ts";
import {
  CLOSING,
  type Closing,
  HELD,
  HELLO,
  type Hello,
  OWN_LINE_START,
  RELEASE,
  type Remember,
} from "../common/wire/shim-protocol.ts";
import { handshakeWithout, toolsWithout } from "./absence.ts";
import type { Route } from "./connect.ts";
import { HeldCalls } from "./held.ts";
import { answeredId, type Request, refusalToGoOn, refusalToRepeat } from "./in-flight.ts";

/** A connection that ends sooner than this counts as a failed start, and the next one waits. */
const SHORT_LIFE_MS = 1000;
const MAX_BACKOFF_MS = 1000;
const HEAD_BYTES = MAX_ID_BYTES * 6 + 64;

/** Passes lines between one client and whichever daemon is alive, so that the client never sees one die. */
export class Relay {
  private readonly requests = new Map<RequestId, Request>();
  private readonly held = new HeldCalls();
  /** Requests stay here until the daemon has spoken: a held call sent to a dying socket would count as maybe run. */
  private awaitsGreeting = false;
  private socket: Socket | undefined;
  private daemon: DaemonRecord | undefined;
  private connecting = false;
  private closing: Closing | undefined;
  private reads: readonly string[] = [];
  /** Why the shim answered the handshake itself, until a daemon speaks. */
  private absence: RigError | undefined;
  private shortLives = 0;
  private whenIdle: (() => void) | undefined;

  constructor(
    private readonly input: Readable,
    private readonly output: Writable,
    private readonly hello: Hello,
    private readonly route: Route,
  ) {
    this.redial();
    const feed = lineSplitter(LIMITS.requestBytes, {
      onLine: (parts) => this.fromClient(joinParts(parts)),
      onOverflow: (head, tail) => output.write(tooLargeLine(head, tail)),
    });
    input.on("data", feed).on("end", () => feed(Buffer.from("\n")));
  }

  /** Calls back once no request waits for its answer. */
  onceIdle(callback: () => void): void {
    this.whenIdle = callback;
    if (this.requests.size === 0) callback();
  }

  private fromClient(line: Buffer): void {
    const message = readIncoming(line);
    if (typeof message === "string") this.output.write(message);
    if (typeof message !== "object") return;
    const { id, method } = message;
    if (id === undefined || method === undefined) {
      if (method === "notifications/cancelled") this.requests.delete(message.params?.requestId as RequestId);
      this.socket?.write(line);
    } else if (method === "server/discover") {
      // Clients hold back `initialize` until this is refused.
      this.output.write(errorLine(id, RPC_ERROR.methodNotFound, "Method not found: server/discover"));
    } else if (method === "tools/list" && this.absence) {
      this.output.write(resultLine(id, toolsWithout(this.absence)));
    } else if (this.requests.has(id)) {
      this.output.write(errorLine(id, RPC_ERROR.invalidRequest, "Invalid request: its id is already in use."));
    } else {
      const request = { id, message, line, sent: false, sends: 0, deaths: 0 };
      this.requests.set(id, request);
      if (this.socket) this.send(this.socket, request);
      else this.redial();
    }
  }

  private send(socket: Socket, request: Request): void {
    if (!socket.writable) return;
    request.sends++;
    if (this.awaitsGreeting) return;
    const flowing = socket.write(request.line);
    // A write that failed on the spot provably delivered nothing.
    request.sent = !socket.errored;
    if (!flowing) this.input.pause();
    if (request.message.method === "initialize") this.limitHandshake(socket, request);
  }

  /** Only the handshake has a limit. An agent that is under way waits, and carries on if the daemon does. */
  private limitHandshake(socket: Socket, request: Request): void {
    const giveUp = (): void => {
      if (this.socket !== socket || this.requests.get(request.id) !== request) return;
      this.fail(request, new Unresponsive(this.daemon?.pid));
      // A late answer would be the second to one request.
      socket.destroy();
    };
    // The second step lets an answer that is already waiting be read first.
    setTimeout(() => setImmediate(giveUp), HANDSHAKE_MS).unref();
  }

  private fromDaemon(parts: Buffer[]): void {
    if (this.absence) this.output.write(messageLine("notifications/tools/list_changed", {}));
    this.absence = undefined;
    const first = parts[0] as Buffer;
    const head = (first.length < HEAD_BYTES ? joinParts(parts) : first).toString("utf8", 0, HEAD_BYTES);
    if (head.startsWith(OWN_LINE_START)) {
      this.heed(joinParts(parts).toString());
      return;
    }
    let flowing = true;
    this.output.cork();
    for (const part of parts) flowing = this.output.write(part);
    this.output.uncork();
    if (!flowing) this.pauseUntilRead();
    const request = this.requests.get(answeredId(head) ?? "");
    if (!request) return;
    if (request.message.method === "initialize") this.hello.initialize = request.message.params;
    this.forget(request);
  }

  private heed(line: string): void {
    const { id, method, params } = JSON.parse(line);
    if (method === CLOSING) this.closing = params;
    else if (method === HELD) this.held.add(params, this.requests);
    else if (method === RELEASE) {
      this.held.release(params.call);
      this.socket?.write(resultLine(id, {}));
    } else this.remember(params);
  }

  private pauseUntilRead(): void {
    const { socket } = this;
    if (!socket || socket.isPaused()) return;
    socket.pause();
    this.output.once("drain", () => socket.resume());
  }

  private remember({ reads, ownProject }: Remember): void {
    this.reads = reads ?? this.reads;
    this.hello.ownProject = ownProject ?? this.hello.ownProject;
    if (this.awaitsGreeting && this.socket) this.resume(this.socket);
  }

  private resume(socket: Socket): void {
    this.awaitsGreeting = false;
    socket.write(this.held.take());
    for (const request of this.requests.values()) {
      // This connection has been counted already.
      request.sends--;
      this.send(socket, request);
    }
  }

  private async redial(): Promise<void> {
    if (this.connecting) return;
    this.connecting = true;
    try {
      const backoffMs = Math.min(MAX_BACKOFF_MS, (this.shortLives - 1) * 100);
      if (backoffMs > 0) await new Promise((resolve) => setTimeout(resolve, backoffMs));
      this.attach(await this.route.connect(this.closing));
    } catch (error) {
      // The agent is told that nothing ran, so nothing may come back later.
      this.held.take();
      for (const request of this.requests.values()) this.fail(request, toRigError(error));
    } finally {
      this.connecting = false;
    }
  }

  private attach(socket: Socket): void {
    const openedAt = performance.now();
    this.socket = socket;
    this.closing = undefined;
    this.awaitsGreeting = !this.held.isEmpty;
    const onLine = (parts: Buffer[]): void => this.fromDaemon(parts);
    socket.on("data", lineSplitter(Number.POSITIVE_INFINITY, { onLine, onOverflow() {} }));
    socket.on("drain", () => this.input.resume());
    socket.on("close", () => {
      this.shortLives = performance.now() - openedAt < SHORT_LIFE_MS ? this.shortLives + 1 : 0;
      // A daemon answers the hello at once. A silent end may be that of a socket that was already dying.
      this.detach(socket.bytesRead > 0);
    });
    socket.write(messageLine(HELLO, this.hello));
    for (const request of this.requests.values()) this.send(socket, request);
    this.daemon = this.route.daemon();
  }

  private detach(wasServed: boolean): void {
    this.socket = undefined;
    this.input.resume();
    if (this.closing?.successor === this.hello.version) this.hello.hasReplaced = true;
    if (!this.closing) this.settleAfterDeath(wasServed);
    for (const request of this.requests.values()) request.sent = false;
    if (this.closing?.reason === "stop") this.held.take();
    if (this.closing?.reason !== "stop" || this.requests.size > 0) this.redial();
  }

  /** The daemon said no goodbye, so it may have run whatever it was sent and did not hold. */
  private settleAfterDeath(wasServed: boolean): void {
    const killer = this.daemon && killedBy(this.daemon);
    if (killer) this.closing = { reason: killer === "stop" ? "stop" : "replaced" };
    for (const request of this.requests.values()) {
      const isSafe = this.awaitsGreeting || this.held.covers(request);
      if (!request.sent && !isSafe) continue;
      if (wasServed && !isSafe) request.deaths++;
      const refusal = isSafe ? refusalToGoOn(request, "no") : refusalToRepeat(request, this.reads, killer);
      if (refusal) this.fail(request, refusal);
    }
  }

  private fail(request: Request, error: RigError): void {
    const { id, message } = request;
    const isCall = message.method === "tools/call";
    if (message.method === "initialize" && this.route.isOwn && !this.hello.link) {
      this.absence = error;
      this.hello.initialize = message.params;
      this.output.write(resultLine(id, handshakeWithout(error, message.params)));
    } else {
      this.output.write(isCall ? resultLine(id, errorResult(error)) : errorLine(id, RPC_ERROR.internal, error.text));
    }
    this.forget(request);
  }

  private forget({ id }: Request): void {
    this.requests.delete(id);
    if (this.requests.size === 0) this.whenIdle?.();
  }
}
