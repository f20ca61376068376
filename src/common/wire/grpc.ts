import { create, type DescMessage, type DescMethod, fromBinary, type Message, toBinary } from "@bufbuild/protobuf";
import type { MethodDefinition } from "@grpc/grpc-js";
import { LIMITS } from "../limits.ts";

/** The trailer that carries a `RigError` as JSON. */
export const ERROR_TRAILER = "rig-error-bin";

/** grpc-js receives only 4 MiB by default, which one screenshot can pass. */
export const MESSAGE_SIZE_OPTION = { "grpc.max_receive_message_length": 4 * LIMITS.requestBytes };

/** Binds a method that buf generated to grpc-js. */
export function grpcMethod(method: DescMethod): MethodDefinition<Message, Message> {
  const serializer = (schema: DescMessage) => (value: Message) => {
    const { buffer, byteOffset, byteLength } = toBinary(schema, create(schema, value));
    return Buffer.from(buffer, byteOffset, byteLength);
  };
  return {
    path: `/${method.parent.typeName}/${method.name}`,
    requestStream: false,
    responseStream: method.methodKind === "server_streaming",
    requestSerialize: serializer(method.input),
    requestDeserialize: (bytes) => fromBinary(method.input, bytes),
    responseSerialize: serializer(method.output),
    responseDeserialize: (bytes) => fromBinary(method.output, bytes),
  };
}
