import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import type { DaemonConnection } from "../connection.ts";
import { caller } from "../daemon.ts";
import type { ToolView } from "../render/tools.ts";

/** Every tool, or the one called `name`. Throws if there is none of that name. */
export async function listTools(daemon: DaemonConnection, name?: string, projectName?: string): Promise<ToolView[]> {
  const { tools } = await daemon.call(DaemonService.method.listTools, { caller: caller(), name, projectName });
  return tools.map(({ $typeName, inputSchemaJson, ...tool }) => ({
    ...tool,
    inputSchema: JSON.parse(inputSchemaJson),
  }));
}
