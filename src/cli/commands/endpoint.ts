import { resolve } from "node:path";
import type { Command } from "commander";
import type { EndpointSettings } from "../../config/sections/endpoints.ts";
import {
  type Endpoint,
  EndpointService,
  ListEndpointsResponseSchema,
  TestEndpointResponseSchema,
} from "../../gen/rig/v1/endpoints_pb.ts";
import { collect, command, EXIT, type JsonOption, jsonOption, UsageError } from "../command.ts";
import { connect } from "../daemon.ts";
import { counted, note, presentMessage, stateCell, table } from "../output.ts";
import { summary } from "../render/tools.ts";

const { method } = EndpointService;

interface EndpointOptions {
  header?: string[];
  env?: string[];
  connectTimeoutMs?: string;
}

export function addEndpointCommands(program: Command): void {
  const group = command(program, "endpoint", "manage MCP servers that discovery cannot find", ["rigctl endpoint list"]);

  command(group, "list", "list the endpoints and their state", ["rigctl endpoint list"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      presentMessage(
        options,
        ListEndpointsResponseSchema,
        await (await connect()).call(method.listEndpoints, {}),
        ({ endpoints }) => {
          const rows = endpoints.map(({ id, address, state, tools, ide, failure }) => [
            id,
            address,
            stateCell(state),
            ide ? "as an IDE" : tools,
            failure,
          ]);
          return rows.length === 0 ? "No endpoints." : table(["ID", "ADDRESS", "STATE", "TOOLS", "FAILURE"], rows);
        },
      );
    });

  command(group, "add <id> <url-or-command...>", "add a server by its URL, or by its command after --", [
    "rigctl endpoint add eclipse http://localhost:8124/mcp/eclipse-ide --header 'Authorization: Bearer TOKEN'",
    "rigctl endpoint add xcode -- xcrun mcpbridge",
  ])
    .option("-H, --header <name: value>", "a header for every request; may be repeated", collect)
    .option("-e, --env <name=value>", "a variable for the command; may be repeated", collect)
    .option("--connect-timeout-ms <ms>", "time for the handshake (default: 10000)")
    .action((id: string, target: [string, ...string[]], options: EndpointOptions) =>
      add([endpointFrom(id, target, options)]),
    );

  command(group, "set-url <id> <url>", "point an endpoint at another address", [
    "rigctl endpoint set-url eclipse http://localhost:8125/mcp",
  ]).action(async (id: string, url: string) =>
    report((await (await connect()).call(method.setEndpointUrl, { id, url })).endpoint),
  );

  command(group, "remove <id>", "remove an endpoint", ["rigctl endpoint remove eclipse"]).action(async (id: string) => {
    await (await connect()).call(method.removeEndpoint, { id });
    note(`Removed ${id}.`);
  });

  command(group, "import <file>", "add the servers of an mcpServers file, or of pi-jetbrains-mcp's config.json", [
    "rigctl endpoint import ~/.cursor/mcp.json",
  ]).action(async (file: string) => {
    const { importEndpoints } = await import("../../config/import-endpoints.ts");
    const { endpoints, remarks } = importEndpoints(resolve(file));
    for (const remark of remarks) note(remark);
    await add(endpoints);
  });

  command(group, "test <id>", "connect to an endpoint and print its tools", ["rigctl endpoint test eclipse"])
    .addOption(jsonOption())
    .action(async (id: string, options: JsonOption) => {
      const response = await (await connect()).call(method.testEndpoint, { id });
      note(`${response.server} answers, with ${counted(response.tools.length, "tool")}.`);
      presentMessage(options, TestEndpointResponseSchema, response, ({ tools }) =>
        table(
          ["TOOL", "DOES"],
          tools.map(({ name, description }) => [name, summary(description)]),
        ),
      );
    });

  command(group, "reconnect <id>", "drop an endpoint's connection and make a new one", [
    "rigctl endpoint reconnect eclipse",
  ]).action(async (id: string) => {
    const { endpoint } = await (await connect()).call(method.reconnectEndpoint, { id });
    report(endpoint);
    if (endpoint?.state === "lost") process.exitCode = EXIT.failed;
  });

  command(group, "disconnect <id>", "hide an endpoint until reconnect or the daemon's next start", [
    "rigctl endpoint disconnect eclipse",
  ]).action(async (id: string) => {
    await (await connect()).call(method.disconnectEndpoint, { id });
    note(`Disconnected ${id}.`);
  });
}

async function add(endpoints: readonly EndpointSettings[]): Promise<void> {
  const response = await (await connect()).call(method.addEndpoints, { endpointsJson: JSON.stringify(endpoints) });
  for (const endpoint of response.endpoints) report(endpoint);
}

function report(endpoint: Endpoint | undefined): void {
  if (!endpoint) return;
  const { id, state, tools, failure, ide } = endpoint;
  if (state === "ready")
    note(
      ide ? `${id} is an IDE; its tools are routed by project.` : `${id} is connected, with ${counted(tools, "tool")}.`,
    );
  else note(state === "lost" ? `${id} is down: ${failure}. rig keeps trying.` : `${id} is ${state}.`);
}

function endpointFrom(id: string, [first, ...args]: [string, ...string[]], options: EndpointOptions): EndpointSettings {
  const connectTimeoutMs = options.connectTimeoutMs === undefined ? undefined : Number(options.connectTimeoutMs);
  if (!/^\w+:\/\/|^[\w.]+:\d+/.test(first)) {
    if (options.header) throw new UsageError("--header is for a URL, not for a command.");
    // The daemon does not run in this folder.
    const executable = first.includes("/") ? resolve(first) : first;
    return { id, command: executable, args, env: pairs(options.env, "=", "--env name=value"), connectTimeoutMs };
  }
  if (options.env || args.length > 0) throw new UsageError("A URL takes neither --env nor further arguments.");
  return { id, url: first, headers: pairs(options.header, ":", "--header 'name: value'"), connectTimeoutMs };
}

function pairs(
  given: readonly string[] | undefined,
  separator: string,
  form: string,
): Record<string, string> | undefined {
  const split = (text: string): [string, string] => {
    const at = text.indexOf(separator);
    // The text is not quoted back, since it may be a secret.
    if (at <= 0) throw new UsageError(`Write it as ${form}.`);
    return [text.slice(0, at).trim(), text.slice(at + 1).trim()];
  };
  return given && Object.fromEntries(given.map(split));
}
