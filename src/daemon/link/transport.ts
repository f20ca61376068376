import type { RawJson } from "../model/reply.ts";
import type { LinkError, OversizeError } from "./errors.ts";

export interface Message {
  id?: string | number;
  method?: string;
  params?: Record<string, unknown>;
  result?: Record<string, unknown> | RawJson | OversizeError;
  error?: { code: number; message: string; data?: unknown };
}

export interface TransportEvents {
  message(message: Message): void;
  /** Nothing more can be sent or received. */
  closed(reason: LinkError): void;
}

/** One message on its way. */
export interface Delivery {
  /** Whether the server may have taken it. */
  readonly delivered: boolean;
  /** Stops waiting for its answer. */
  abandon(): void;
}

export interface DeliveryEvents {
  failed(error: LinkError): void;
  /** The exchange that should have carried the answer is over. */
  ended(): void;
}

/** For a message whose fate nobody waits for. */
export const NO_ANSWER: DeliveryEvents = { failed() {}, ended() {} };

/** Carries JSON-RPC messages to one server, and knows for each whether it left. */
export interface Transport {
  send(json: string, events: DeliveryEvents): Delivery;
  /** The handshake is done. */
  opened?(protocolVersion: string): void;
  close(): void;
}
