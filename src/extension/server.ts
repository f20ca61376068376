import type { Socket } from "node:net";
import { Server } from "@modelcontextprotocol/sdk/server/index.js";
import { StdioServerTransport } from "@modelcontextprotocol/sdk/server/stdio.js";
import {
  CallToolRequestSchema,
  ListResourcesRequestSchema,
  ListToolsRequestSchema,
  McpError,
  ReadResourceRequestSchema,
} from "@modelcontextprotocol/sdk/types.js";
import * as vscode from "vscode";
import { type AskRequest, CODE_METHOD } from "../code-tools/editor/protocol.ts";
import { toRigError } from "../common/errors.ts";
import { LIMITS } from "../common/limits.ts";
import { errorResult } from "../common/results.ts";
import { checkedInput, inputSchemaOf } from "../common/tool-input.ts";
import { VERSION } from "../common/version.ts";
import { RPC_ERROR } from "../common/wire/rpc.ts";
import { callFacts, WINDOW_METHOD } from "../common/wire/vscode.ts";
import type { Activity } from "./activity.ts";
import type { CodeService } from "./code/service.ts";
import { dirtyDocuments } from "./documents.ts";
import { type Folder, folderFor } from "./folder.ts";
import { type Recipe, recipesTool } from "./recipes.ts";
import { listCommands, runCommand } from "./tools/commands.ts";
import { executeCode } from "./tools/execute-code.ts";
import type { WindowTool } from "./tools/tool.ts";
import { describeWindow, reachWindow } from "./window.ts";

const RECIPE_TYPE = "text/javascript";

/** What all connections share. */
export interface ServerParts {
  readonly activity: Activity;
  readonly code: CodeService;
  readonly recipes: readonly Recipe[];
}

/** Serves MCP on one connection, until it closes. Closing it cancels its calls. */
export async function serve(socket: Socket, { activity, code, recipes }: ServerParts): Promise<void> {
  const server = new Server({ name: "rig-vscode", version: VERSION }, { capabilities: { tools: {}, resources: {} } });
  offerTools(server, [executeCode, listCommands, runCommand, recipesTool(recipes)], activity);
  offerRecipes(server, recipes);
  offerOwnMethods(server, code, activity);
  const watching = vscode.workspace.onDidChangeWorkspaceFolders(() =>
    server.notification({ method: WINDOW_METHOD.changed }),
  );
  socket.on("close", () => {
    watching.dispose();
    server.close();
  });
  socket.on("error", () => {});
  server.onclose = () => socket.destroy();
  // The daemon's own limit, with room for what it adds.
  await server.connect(new StdioServerTransport(socket, socket, { maxBufferSize: 2 * LIMITS.requestBytes }));
}

function callerOf(meta: unknown): { folder: Folder; agent: string } {
  const facts = callFacts.partial().parse(meta ?? {});
  return { folder: folderFor(facts["rig/project"]), agent: facts["rig/agent"] ?? "An agent" };
}

function offerTools(server: Server, tools: readonly WindowTool[], activity: Activity): void {
  server.setRequestHandler(ListToolsRequestSchema, () => ({
    tools: tools.map(({ name, description, input, readOnly }) => ({
      name,
      description,
      inputSchema: inputSchemaOf(input),
      annotations: { readOnlyHint: readOnly },
    })),
  }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, sendNotification }) => {
    const tool = tools.find(({ name }) => name === params.name);
    if (!tool) throw new McpError(RPC_ERROR.invalidParams, `There is no tool ${params.name}`);
    const progressToken = params._meta?.progressToken;
    let steps = 0;
    const progress = (message: string): void => {
      if (progressToken === undefined) return;
      sendNotification({ method: "notifications/progress", params: { progressToken, progress: ++steps, message } });
    };
    try {
      const { folder, agent } = callerOf(params._meta);
      const input = checkedInput(tool, params.arguments ?? {});
      return await activity.during(agent, tool.doing(input), () => tool.run(input, { folder, signal, progress }));
    } catch (error) {
      return errorResult(toRigError(error));
    }
  });
}

function offerRecipes(server: Server, recipes: readonly Recipe[]): void {
  server.setRequestHandler(ListResourcesRequestSchema, () => ({
    resources: recipes.map(({ uri, name, description }) => ({ uri, name, description, mimeType: RECIPE_TYPE })),
  }));
  server.setRequestHandler(ReadResourceRequestSchema, ({ params: { uri } }) => {
    const recipe = recipes.find((each) => each.uri === uri);
    if (!recipe) throw new McpError(RPC_ERROR.resourceNotFound, "Resource not found", { uri });
    return { contents: [{ uri, mimeType: RECIPE_TYPE, text: recipe.code }] };
  });
}

function offerOwnMethods(server: Server, code: CodeService, activity: Activity): void {
  server.fallbackRequestHandler = async ({ method, params }, { signal }) => {
    switch (method) {
      case WINDOW_METHOD.describe:
        return describeWindow();
      case WINDOW_METHOD.probe:
        await reachWindow();
        return {};
      case CODE_METHOD.unsaved:
        return { files: dirtyDocuments().map(({ uri }) => uri.fsPath) };
      case CODE_METHOD.sync:
        return code.sync(callerOf(params?._meta).folder, Number(params?.changedAt), signal);
      case CODE_METHOD.ask: {
        const { folder, agent } = callerOf(params?._meta);
        const request = params as AskRequest;
        return activity.during(agent, request.question, () => code.ask(folder, request, signal));
      }
      default:
        throw new McpError(RPC_ERROR.methodNotFound, `Method not found: ${method}`);
    }
  };
}
