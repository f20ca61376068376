import type {
  DescMessage,
  DescMethod,
  DescMethodServerStreaming,
  DescMethodUnary,
  Message,
  MessageInitShape,
  MessageShape,
} from "@bufbuild/protobuf";
import { Client, credentials, type ServiceError, status } from "@grpc/grpc-js";
import { RigError } from "../common/errors.ts";
import { recordedDaemon, Unresponsive } from "../common/wire/daemon-record.ts";
import { ERROR_TRAILER, grpcMethod, MESSAGE_SIZE_OPTION } from "../common/wire/grpc.ts";
import { isRunning } from "../daemon/system/processes.ts";

export interface CallOptions {
  /** No limit by default. */
  timeoutMs?: number;
}

/** gRPC to a daemon that is listening. Calls fail with `RigError`, and none is ever sent twice. */
export class DaemonConnection {
  private readonly client: Client;

  constructor(address: string) {
    // The target is parsed as a URI, but its path is never decoded.
    this.client = new Client(`unix://${address}`, credentials.createInsecure(), {
      ...MESSAGE_SIZE_OPTION,
      "grpc.use_local_subchannel_pool": 1,
      "grpc.enable_http_proxy": 0,
      "grpc.enable_retries": 0,
      "grpc.enable_channelz": 0,
    });
  }

  call<Input extends DescMessage, Output extends DescMessage>(
    method: DescMethodUnary<Input, Output>,
    request: MessageInitShape<Input>,
    { timeoutMs }: CallOptions = {},
  ): Promise<MessageShape<Output>> {
    const { path, requestSerialize, responseDeserialize } = grpcMethod(method as DescMethod);
    const options = timeoutMs === undefined ? {} : { deadline: Date.now() + timeoutMs };
    return new Promise((resolve, reject) => {
      this.client.makeUnaryRequest(
        path,
        requestSerialize,
        responseDeserialize,
        request as Message,
        options,
        (error, response) => (error ? reject(translated(error)) : resolve(response as MessageShape<Output>)),
      );
    });
  }

  /** Leaving the loop, or aborting `signal`, cancels the RPC and ends the stream quietly. */
  async *stream<Input extends DescMessage, Output extends DescMessage>(
    method: DescMethodServerStreaming<Input, Output>,
    request: MessageInitShape<Input>,
    signal?: AbortSignal,
  ): AsyncGenerator<MessageShape<Output>> {
    const { path, requestSerialize, responseDeserialize } = grpcMethod(method as DescMethod);
    const stream = this.client.makeServerStreamRequest(path, requestSerialize, responseDeserialize, request as Message);
    const cancel = (): void => stream.cancel();
    stream.on("error", () => {});
    signal?.addEventListener("abort", cancel);
    try {
      if (!signal?.aborted) yield* stream;
    } catch (error) {
      if (!signal?.aborted) throw translated(error as ServiceError);
    } finally {
      signal?.removeEventListener("abort", cancel);
      cancel();
    }
  }

  close(): void {
    this.client.close();
  }
}

function translated(error: ServiceError): RigError {
  const [trailer] = error.metadata?.get(ERROR_TRAILER) ?? [];
  if (trailer) {
    const { code, message, next, ran } = JSON.parse(trailer.toString());
    return new RigError(code, message, { next, ran });
  }
  if (error.code === status.UNIMPLEMENTED) {
    return new RigError("unsupported", "The running daemon is another version and lacks this command.", {
      next: "Run `rigctl restart`.",
    });
  }
  if (error.code === status.RESOURCE_EXHAUSTED) {
    return new RigError("limit_exceeded", `${error.details}.`, { next: "Send or ask for less at once." });
  }
  if (error.code === status.DEADLINE_EXCEEDED) {
    const record = recordedDaemon();
    return new Unresponsive(record && isRunning(record) ? record.pid : undefined);
  }
  return new RigError("daemon_unavailable", "The connection to rig's daemon was lost.", {
    ran: "unknown",
    next: "Run `rigctl status`.",
    cause: error,
  });
}
