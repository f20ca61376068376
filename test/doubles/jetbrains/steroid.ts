// MCP Steroid. Generations: "text" (0.93), "flat" (its first JSON marker), "bridge" (0.102) and "plus" (the fork).
import { createHash, randomBytes, randomUUID } from "node:crypto";
import { existsSync, rmSync } from "node:fs";
import { basename, join } from "node:path";
import { answer, eventStream, greeting, listen, sendJson, stop } from "./http.ts";
import * as ide from "./ide.ts";

const isInstalled = existsSync(join(ide.folders.plugins, "com.jonnyzzz.mcp-steroid"));
const generation = ide.options.steroid ?? (isInstalled ? "bridge" : undefined);
const isNew = generation === "bridge" || generation === "plus";
const { state, tool } = ide;
const token = randomBytes(16).toString("hex");
const BRIDGE = isNew ? "/api/jonnyzzz/mcp-steroid/v1" : "/npx/v1";
const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const ARTICLE = "mcp-steroid://prompt/skill";
const about = {
  ide: { name: ide.info.name, version: ide.info.version, build: ide.build },
  plugin: { id: "com.jonnyzzz.mcp-steroid", name: "MCP Steroid", version: isNew ? "0.102.0" : "0.93.0" },
  pid: process.pid,
};

const digest = (path) => createHash("sha256").update(path).digest("hex").slice(0, 8);
const nameOf = (path) => (isNew ? `${basename(path)}-${digest(path)}` : basename(path));
const windowIdOf = (path) => `w-${digest(path)}`;
let runs = 0;
const runLine = () => `execution_id: eid_20260101T000000-${++runs}`;

function projects() {
  const listed = state.projects.map((path) => ({
    name: basename(path),
    path,
    ...(isNew && { project_name: nameOf(path) }),
  }));
  return { ...(!isNew && about), projects: listed };
}

function windows(snakeCase) {
  const [name, path] = snakeCase ? ["project_name", "project_path"] : ["projectName", "projectPath"];
  return {
    windows: state.projects.map((project) => ({
      [name]: nameOf(project),
      [path]: project,
      title: `${basename(project)} – main`,
      isActive: project === state.projects.at(-1),
      isVisible: true,
      bounds: { x: 0, y: 0, width: 1200, height: 800 },
      windowId: windowIdOf(project),
      modalDialogShowing: state.modal,
      indexingInProgress: state.indexing.includes(project),
      projectInitialized: true,
    })),
    backgroundTasks: state.indexing.map((project) => ({ title: "Indexing", text: "", [name]: nameOf(project) })),
  };
}

const P = "project_name* task_id* reason*";
const TOOLS = [
  tool("steroid_list_projects", "", projects),
  tool("steroid_list_windows", "", () => windows(isNew)),
  tool("steroid_open_project", "project_path* task_id* reason* trust_project?", ({ project_path }) => {
    ide.openProject(project_path, { newWindow: true });
    return "Project opening initiated";
  }),
  tool("steroid_execute_code", `${P} code* timeout#`, ({ code }, project) => `${runLine()}\nran ${code} in ${project}`),
  tool("steroid_execute_feedback", "project_name* task_id* success_rating#* explanation* execution_id", () => "Thanks"),
  tool("steroid_take_screenshot", `${P} window_id`, ({ window_id }, project) => ({
    content: [
      { type: "text", text: runLine() },
      { type: "image", mimeType: "image/png", data: PIXEL },
      { type: "text", text: `window_id: ${window_id ?? windowIdOf(project)}` },
    ],
  })),
  tool("steroid_input", `${P} sequence* ${isNew ? "window_id" : "screenshot_execution_id"}*`, () => "Input sent"),
  tool("steroid_fetch_resource", isNew ? "uri* project_name*" : "uri*", ({ uri }) => `The article ${uri}`),
  ...(isNew
    ? []
    : [tool("steroid_action_discovery", "project_name* file_path* caret_offset#", () => ({ actions: [] }))]),
];

function call({ name, arguments: input = {} }, progress?) {
  const found = TOOLS.find((each) => each.name === name);
  if (!found) return ide.failure(`Tool not found: ${name}`);
  // These two are polled, and would drown the journal.
  if (name.startsWith("steroid_list_")) return ide.text(JSON.stringify(found.run()));
  if (!found.inputSchema.properties.project_name) return ide.runTool("steroid", found, input, undefined);
  const project = state.projects.find((path) => nameOf(path) === input.project_name);
  if (project) return ide.runTool("steroid", found, input, project, { progress });
  const available = state.projects.map(nameOf).join(", ");
  return ide.failure(`ERROR: Project not found: "${input.project_name}". Available projects: [${available}]`);
}

const METHODS = {
  initialize: greeting("mcp-steroid", about.plugin.version, isNew ? {} : { resources: {}, prompts: {} }),
  "tools/list": () => ({ tools: TOOLS }),
  "tools/call": call,
  "resources/list": () => ({ resources: isNew ? [] : [{ uri: ARTICLE, name: "skill" }] }),
  "resources/read": ({ uri }) => ({ contents: [{ uri, text: `The article ${uri}` }] }),
  "prompts/list": () => ({ prompts: isNew ? [] : [{ name: ARTICLE }] }),
};

async function serveBridge(request, response, message) {
  if (generation !== "text" && request.headers.authorization !== `Bearer ${token}`) {
    return response.writeHead(401).end("Missing or invalid npx bridge token");
  }
  if (ide.options.noBridge || request.url !== `${BRIDGE}/tools/call/stream`) return response.writeHead(404).end();
  if (isNew) response.writeHead(200, { "content-type": "application/x-ndjson" });
  const sendEvent = isNew ? undefined : eventStream(response);
  const send = (event) => (sendEvent ? sendEvent(event, event.type) : response.write(`${JSON.stringify(event)}\n`));
  response.on("close", () => response.writableEnded || ide.record("cancelled", { name: message.name }));
  send({ type: "progress", progress: 0, message: `Tool call started: ${message.name}` });
  send({ type: "heartbeat" });
  let progress = 0;
  const result = await call(message, (text) => send({ type: "progress", progress: ++progress, message: text }));
  send(result.bridgeError ? { type: "error", message: result.bridgeError } : { type: "result", result });
  response.end();
}

const sessions = new Set();

async function serve(request, response, message) {
  if (request.url.startsWith(BRIDGE)) return serveBridge(request, response, message);
  if (request.url !== "/mcp") return response.writeHead(404).end();
  if (request.method === "DELETE" && !sessions.has(request.headers["mcp-session-id"])) {
    ide.record("alarm", { cause: "a goodbye that was meant for another IDE" });
  }
  if (request.method !== "POST") return response.writeHead(request.method === "GET" ? 405 : 204).end();
  if (state.forgetSessions) sessions.clear();
  state.forgetSessions = false;
  const given = request.headers["mcp-session-id"];
  const headers = sessions.has(given) ? {} : { "mcp-session-id": randomUUID() };
  if (!sessions.has(given)) {
    sessions.add(headers["mcp-session-id"]);
    if (given) headers["mcp-session-notice"] = "Unknown session; new session created. Update stored Mcp-Session-Id.";
    ide.record("session", { server: "steroid", replaced: given !== undefined, host: request.headers.host });
  }
  sendJson(response, await answer(message, METHODS), headers);
}

function markerText(port) {
  const mcpUrl = `http://localhost:${port}/mcp`;
  if (generation === "text") {
    const facts = [`Plugin Version: 0.93.0`, `IDE Version: ${ide.info.version}`, `IDE Build: ${ide.build}`];
    const closing = [`${ide.info.name} ${ide.info.version}`, `Build #${ide.build}`];
    return [mcpUrl, "", "MCP Steroid Server", `URL: ${mcpUrl}`, "", ...facts, "", ...closing].join("\n");
  }
  const common = { schema: 1, ...about, createdAt: new Date().toISOString() };
  if (generation === "flat") return JSON.stringify({ ...common, mcpUrl, port, token }, null, 2);
  const headers = { Authorization: `Bearer ${token}` };
  const endpoints = {
    mcpSteroidServer: { mcpUrl, headers },
    devrigEndpoint: { rpcBaseUrl: `http://localhost:${port}${BRIDGE}`, headers },
    intellijMcpServer: null,
  };
  const role = generation === "plus" ? { role: "monolith" } : { remoteDevelopmentBackend: false };
  return JSON.stringify({ ...common, ideHome: ide.install, ...endpoints, ...role }, null, 2);
}

let server: unknown;

/** Asked again, it moves to another port, as the fork does when its port is pinned. */
export async function startSteroid() {
  if (!generation) return;
  const former = server;
  server = await listen(ide.options.steroidPort ?? 0, serve);
  stop(former);
  ide.ports.steroid = server.address().port;
  const name = `${process.pid}.mcp-steroid`;
  const marker = isNew ? join(ide.home, ".mcp-steroid", "markers", name) : join(ide.home, `.${name}`);
  ide.write(marker, markerText(ide.ports.steroid));
  ide.onQuit.push(() => rmSync(marker, { force: true }));
}
