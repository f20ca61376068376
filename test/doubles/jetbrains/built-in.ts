// JetBrains' own MCP server, with the habits of the version that the IDE claims to be.
import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { BUILT_IN_TOOLS } from "./built-in-tools.ts";
import { answer, eventStream, greeting, listen, sendJson, stop } from "./http.ts";
import * as ide from "./ide.ts";
import { optionXml, PRODUCTS } from "./products.ts";

const { baseline, options, state } = ide;
const HEADER = "IJ_MCP_SERVER_PROJECT_PATH";
const CHANGED = { method: "notifications/tools/list_changed", jsonrpc: "2.0" };
const DEFAULT_PORT = 64342 + (baseline >= 262 ? PRODUCTS[options.product][3] : 0);
const setting = (name) => ide.setting("mcpServer.xml", name);
const property = (name) =>
  new RegExp(`-D${name}=(\\S+)`).exec(`${process.argv.join(" ")} ${process.env.IJ_JAVA_OPTIONS}`)?.[1];
const isHeadless = process.argv[3] === "mcpServer";
const isForced = isHeadless || property("idea.mcp.server.force.enable") === "true";
const plainTools = [...BUILT_IN_TOOLS, ...(options.extraTools ?? []).map((each) => ide.tool(...each))].filter(
  ({ name }) => options.onlyTools?.includes(name) ?? !options.hiddenTools?.includes(name),
);
const tools = plainTools.map((each) => (baseline > 252 ? ide.withArgument(each, "projectPath") : each));

function refusal(firstLine) {
  const open = { projects: state.projects.map((path) => ({ path })) };
  const advice = " You may specify the project path via `projectPath` parameter when calling a tool. ";
  const result = ide.failure(`${firstLine}\n${advice}\n Currently open projects: ${JSON.stringify(open)}`);
  return baseline < 262 ? { ...result, structuredContent: open } : result;
}

/** A path, or the result that refuses the call. */
function projectFor({ arguments: input = {}, _meta }, headers) {
  const fromHeader = headers[HEADER.toLowerCase()] ?? _meta?.[HEADER];
  // 2025.2 falls back, without a word, on the project that last had the focus.
  if (baseline === 252) {
    return (
      state.projects.find((path) => path === fromHeader) ?? state.projects.at(-1) ?? ide.failure("No project opened")
    );
  }
  const given = input.projectPath ?? fromHeader;
  if (given) {
    return ide.projectAround(given) ?? refusal(`\`projectPath\`=\`${given}\` doesn't correspond to any open project.`);
  }
  if (baseline >= 262) return refusal("Unable to determine the target project for the current MCP tool call.");
  if (state.projects.length === 1) return state.projects[0];
  return refusal("No exact project is specified while multiple projects are opened.");
}

function methods(session, { headers }) {
  return {
    async initialize(params) {
      ide.record("session", { server: "built-in", capabilities: params.capabilities });
      if (baseline <= 253) {
        for (const _each of tools) session.send(CHANGED);
        session.listed = 3;
        sleep(20).then(() => {
          while (session.listed++ < tools.length) session.send(CHANGED);
        });
      }
      return greeting(`${ide.info.name} MCP Server`, ide.info.version)(params);
    },
    "tools/list"() {
      const isHidden = baseline >= 262 && headers[HEADER.toLowerCase()];
      return { tools: (isHidden ? plainTools : tools).slice(0, session.listed) };
    },
    "tools/call"(params) {
      const tool = tools.find(({ name }) => name === params.name);
      if (!tool) return ide.failure(`Tool ${params.name} not found`);
      const project = projectFor(params, headers);
      if (typeof project !== "string") {
        ide.record("refused", { server: "built-in", name: params.name });
        return project;
      }
      const { projectPath: _settled, ...input } = params.arguments ?? {};
      const progressToken = params._meta?.progressToken;
      const progress = (message) =>
        session.send?.({
          jsonrpc: "2.0",
          method: "notifications/progress",
          params: { progressToken, progress: 0, message },
        });
      return ide.runTool("built-in", tool, input, project, { progress, structured: true });
    },
  };
}

const sessions = new Map();

async function serveSse(request, response, message) {
  if (request.url === "/sse") {
    const [id, send] = [randomUUID(), eventStream(response)];
    sessions.set(id, { send });
    response.on("close", () => sessions.delete(id));
    return send(`/message?sessionId=${id}`, "endpoint");
  }
  const session = sessions.get(request.url.split("sessionId=")[1]);
  if (!session) return response.writeHead(404).end("Session not found");
  response.writeHead(202).end("Accepted");
  const reply = await answer(message, methods(session, request));
  if (reply) session.send(reply);
}

async function serveStream(request, response, message) {
  let id = request.headers["mcp-session-id"];
  if (request.method === "GET") {
    const send = eventStream(response);
    return sessions.has(id) ? Object.assign(sessions.get(id), { send }) : response.end();
  }
  if (!id) {
    id = randomUUID();
    sessions.set(id, {});
    sleep(options.streamWithinMs ?? 15_000).then(() => sessions.get(id)?.send || sessions.delete(id));
  }
  if (!sessions.has(id)) return response.writeHead(404).end("Streamable HTTP session not found");
  if (request.method === "DELETE") return sessions.delete(id) && response.end();
  sendJson(response, await answer(message, methods(sessions.get(id), request)), { "mcp-session-id": id });
}

function alarm(response, status, cause) {
  ide.record("alarm", { cause });
  response.writeHead(status).end(cause);
}

let token: string | undefined;

function serve(request, response, message) {
  if (!/^(127\.0\.0\.1|localhost):/.test(request.headers.host)) return response.writeHead(403).end();
  if (token && request.headers.ij_mcp_auth_token !== token) return alarm(response, 401, "a wrong token");
  const isUnasked = setting("enabledByFreshInstallPolicy") === "true" && setting("consent") !== "GRANTED";
  if (isUnasked && !isForced) return alarm(response, 403, "the consent dialog");
  if (/^\/(sse$|message)/.test(request.url) && (request.method === "GET") === (request.url === "/sse")) {
    return serveSse(request, response, message);
  }
  return request.url === "/stream" && baseline >= 261
    ? serveStream(request, response, message)
    : response.writeHead(404).end();
}

function savePort(port) {
  const file = join(ide.folders.config, "options", "mcpServer.xml");
  const rest = ide.readText(file).replace(/\s*<option name="mcpServerPort"[^>]*>/, "");
  ide.write(file, rest.replace(/<component name="McpServerSettings">/, `$&\n    ${optionXml("mcpServerPort", port)}`));
}

let servers: Promise<unknown[]> | undefined;

async function start() {
  if (baseline > 263) {
    const file = join(ide.folders.config, "global_mcp_server_token.txt");
    token = ide.readText(file).trim() || randomUUID();
    ide.write(file, `${token}\n`);
  }
  const forced = property("idea.mcp.server.force.port");
  const asked = isHeadless ? /--port=(\d+)/.exec(process.argv.join(" "))?.[1] : undefined;
  const saved = Number(forced ?? asked ?? setting("mcpServerPort") ?? DEFAULT_PORT);
  const starts = Number(ide.readText(ide.install, "starts"));
  ide.write(join(ide.install, "starts"), String(starts + 1));
  // As if other programs held the first ports. The settings learn of it only on a clean exit.
  const server = await listen(saved + (options.movingPort && !forced ? starts % 7 : 0), serve);
  const { port } = server.address();
  if (port !== saved && !forced && options.savesPort !== false) ide.onQuit.push(() => savePort(port));
  ide.ports.builtIn = port;
  const restricted = await listen(saved + 100, (_request, response) => alarm(response, 401, "the private server"));
  return [server, restricted];
}

export async function startBuiltIn() {
  const isDisabled = ide.readText(ide.folders.config, "disabled_plugins.txt").includes("com.intellij.mcpServer");
  if (baseline < 252 || isDisabled || !(isForced || setting("enableMcpServer") === "true")) return;
  servers ??= start();
  await servers;
}

export async function stopBuiltIn() {
  for (const server of (await servers) ?? []) stop(server);
  sessions.clear();
  servers = undefined;
}
