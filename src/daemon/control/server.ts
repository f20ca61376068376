import { once } from "node:events";
import type { Socket } from "node:net";
import { type DescFile, toBinary } from "@bufbuild/protobuf";
import { FileDescriptorProtoSchema } from "@bufbuild/protobuf/wkt";
import {
  Metadata,
  Server,
  ServerCredentials,
  type ServerUnaryCall,
  type ServerWritableStream,
  type StatusObject,
  type sendUnaryData,
  status,
} from "@grpc/grpc-js";
import { ReflectionService } from "@grpc/reflection";
import { within } from "../../common/async.ts";
import { type ErrorCode, toRigError } from "../../common/errors.ts";
import { ERROR_TRAILER, grpcMethod, MESSAGE_SIZE_OPTION } from "../../common/wire/grpc.ts";
import type { Host } from "../model/host.ts";
import type { AnyHandler, ControlService } from "./service.ts";

const LAST_ANSWERS_MS = 200;
/** The status message travels in a header; the trailer has the whole text. */
const MAX_DETAILS_LENGTH = 1000;

const STATUS_OF: Partial<Record<ErrorCode, status>> = {
  invalid_arguments: status.INVALID_ARGUMENT,
  limit_exceeded: status.RESOURCE_EXHAUSTED,
  not_found: status.NOT_FOUND,
  unknown_tool: status.NOT_FOUND,
  unknown_project: status.NOT_FOUND,
  conflict: status.ALREADY_EXISTS,
  backend_unavailable: status.UNAVAILABLE,
  denied: status.PERMISSION_DENIED,
  cancelled: status.CANCELLED,
  timeout: status.DEADLINE_EXCEEDED,
  internal: status.INTERNAL,
};

type AnyCall = ServerUnaryCall<unknown, unknown> | ServerWritableStream<unknown, unknown>;

/** gRPC on connections that control.sock accepted. Each RPC holds the daemon's presence while it lasts. */
export class ControlServer {
  private readonly server = new Server(MESSAGE_SIZE_OPTION);
  private readonly injector = this.server.createConnectionInjector(ServerCredentials.createInsecure());
  private readonly sockets = new Set<Socket>();

  constructor(
    services: readonly ControlService[],
    private readonly host: Pick<Host, "log" | "presence">,
  ) {
    for (const { descriptor, handlers } of services) {
      for (const method of descriptor.methods) {
        const handler = handlers[method.localName] as AnyHandler;
        const serve = (call: AnyCall, answer?: sendUnaryData<unknown>): Promise<void> =>
          this.serve(handler, call, answer);
        this.server.addService({ [method.localName]: grpcMethod(method) }, { [method.localName]: serve });
      }
    }
    const files = new Set(services.flatMap(({ descriptor }) => withImports(descriptor.file)));
    const fileDescriptorProtos = [...files].map((file) => Buffer.from(toBinary(FileDescriptorProtoSchema, file.proto)));
    new ReflectionService({ rig: { fileDescriptorProtos } as never }).addToServer(this.server);
  }

  accept(socket: Socket): void {
    this.sockets.add(socket.on("close", () => this.sockets.delete(socket)));
    this.injector.injectConnection(socket);
  }

  /** Lets answers that are on their way out arrive. Open streams would hold a graceful shutdown for ever. */
  async close(): Promise<void> {
    // On Node 24 its callback comes before the sessions have sent what they hold, so only the sockets tell.
    this.server.tryShutdown(() => {});
    await within(LAST_ANSWERS_MS, Promise.allSettled([...this.sockets].map((socket) => once(socket, "close"))));
  }

  private async serve(handler: AnyHandler, call: AnyCall, answer: sendUnaryData<unknown> | undefined): Promise<void> {
    const release = this.host.presence.hold();
    const ended = new AbortController();
    const { signal } = ended;
    call.on("cancelled", () => ended.abort());
    const stream = call as ServerWritableStream<unknown, unknown>;
    const send = async (response: unknown): Promise<void> => {
      if (!signal.aborted && !stream.write(response)) await once(stream, "drain", { signal }).catch(() => {});
    };
    try {
      const response = await handler(call.request, { signal, send });
      if (answer) answer(null, response);
      else stream.end();
    } catch (error) {
      if (signal.aborted) return;
      if (answer) answer(this.statusOf(error));
      else stream.emit("error", this.statusOf(error));
    } finally {
      ended.abort();
      release();
    }
  }

  private statusOf(thrown: unknown): StatusObject {
    const { code, message, next, ran } = toRigError(thrown);
    if (code === "internal") this.host.log.error({ err: thrown }, "an RPC failed unexpectedly");
    const metadata = new Metadata();
    metadata.set(ERROR_TRAILER, Buffer.from(JSON.stringify({ code, message: message.slice(0, 8000), next, ran })));
    const details = message.slice(0, MAX_DETAILS_LENGTH).toWellFormed();
    return { code: STATUS_OF[code] ?? status.FAILED_PRECONDITION, details, metadata };
  }
}

function withImports(file: DescFile): DescFile[] {
  return [...file.dependencies.flatMap(withImports), file];
}
