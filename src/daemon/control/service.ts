import type { DescService, MessageInitShape, MessageShape } from "@bufbuild/protobuf";
import type { GenService, GenServiceMethods } from "@bufbuild/protobuf/codegenv2";
import { sessionEnvironment } from "../../common/environment.ts";
import { realPath } from "../../common/paths.ts";
import type { Caller } from "../../gen/rig/v1/common_pb.ts";
import type { Agent } from "../model/agent.ts";

export interface RpcContext<Response = never> {
  /** Aborts when the RPC ends: the caller cancelled or left, or the handler returned. */
  readonly signal: AbortSignal;
  /** Sends one message of a stream. Resolves when the caller can take another. */
  send(response: Response): Promise<void>;
}

/** A handler fails by throwing `RigError`. A stream ends when its handler returns. */
export type Handlers<Methods extends GenServiceMethods> = {
  [Name in keyof Methods]: Methods[Name]["methodKind"] extends "server_streaming"
    ? (
        request: MessageShape<Methods[Name]["input"]>,
        context: RpcContext<MessageInitShape<Methods[Name]["output"]>>,
      ) => Promise<void>
    : (
        request: MessageShape<Methods[Name]["input"]>,
        context: RpcContext,
      ) => MessageInitShape<Methods[Name]["output"]> | Promise<MessageInitShape<Methods[Name]["output"]>>;
};

export type AnyHandler = (request: unknown, context: RpcContext<unknown>) => unknown;

export interface ControlService {
  readonly descriptor: DescService;
  readonly handlers: Record<string, AnyHandler>;
}

export function implement<Methods extends GenServiceMethods>(
  descriptor: GenService<Methods>,
  handlers: Handlers<Methods>,
): ControlService {
  return { descriptor, handlers: handlers as Record<string, AnyHandler> };
}

/** A command as the pipeline sees it: an agent that leaves when its RPC ends. */
export function agentOf(caller: Caller | undefined, { signal }: Pick<RpcContext, "signal">): Agent {
  return {
    id: `rigctl-${caller?.pid ?? 0}`,
    name: "rigctl",
    pid: caller?.pid ?? 0,
    cwd: caller?.cwd.startsWith("/") ? realPath(caller.cwd) : "/",
    env: sessionEnvironment(caller?.env ?? {}),
    readOnly: false,
    fromCommand: true,
    left: signal,
  };
}
