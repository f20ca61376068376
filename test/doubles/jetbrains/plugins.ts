// The index plugin and the debugger plugin. They write no marker.
import { randomUUID } from "node:crypto";
import { basename, join } from "node:path";
import { answer, greeting, listen, sendJson } from "./http.ts";
import * as ide from "./ide.ts";
import { settingsXml } from "./products.ts";
import * as work from "./workspace.ts";

const { state, tool } = ide;
const AT = "file* line#* column#*";
const wordAt = ({ file, line, column }, project) => work.wordAt(project, file, line, column) ?? "\0";

function definition(input, project) {
  const found = work.declarationOf(project, wordAt(input, project));
  if (!found) throw new Error("No definition found");
  return { file: found.file, line: found.line, column: found.column, preview: found.text, symbolName: found.word };
}

function references(input, project) {
  const usages = work
    .usesOf(project, wordAt(input, project))
    .filter(({ declares }) => !declares)
    .map(({ file, line, column, text }) => ({ file, line, column, context: text.trim(), type: "REFERENCE" }));
  const offset = Number(input.cursor ?? 0);
  const end = offset + (input.pageSize ?? 100);
  const hasMore = end < usages.length;
  const paging = { truncated: hasMore, hasMore, nextCursor: hasMore ? String(end) : null, offset };
  return { usages: usages.slice(offset, end), totalCount: usages.length, ...paging };
}

const INDEX_TOOLS = [
  tool("ide_find_definition", AT, definition),
  tool("ide_find_references", `${AT} pageSize# cursor`, references),
  tool("ide_find_implementations", `${AT} pageSize# cursor`, () => ({ implementations: [], totalCount: 0 })),
  tool("ide_call_hierarchy", `${AT} direction* depth#`, () => ({ calls: [] })),
  tool("ide_find_symbol", "query* pageSize#", ({ query }, project) => ({
    symbols: work
      .symbolsLike(project, query)
      .map(({ word, file, line, column }) => ({ name: word, file, line, column })),
  })),
  tool("ide_diagnostics", "file", ({ file }, project) => ({
    problems: work
      .problemsIn(project, file)
      .map(({ description, text: _, ...rest }) => ({ ...rest, file, message: description })),
  })),
  tool("ide_refactor_rename", `${AT} newName*`, (input, project) => ({
    success: true,
    affectedFiles: work.rename(project, wordAt(input, project), input.newName),
  })),
  tool("ide_replace_text_in_file", "file* searchText* replaceText*"),
  tool("ide_symbol_info", AT),
  tool("ide_project_diagnostics", "", () => ({ complete: true, problems: [] })),
  tool("ide_index_status", "", (_input, project) => ({ isDumbMode: state.indexing.includes(project) })),
  tool("ide_sync_files", "paths[]", () => ({ syncedAll: true })),
  tool("ide_open_project", "path*"),
  tool("ide_install_plugin", "path"),
];

const DEBUGGER_TOOLS = [
  tool("list_debug_sessions", "", () => ({ sessions: [] })),
  tool("set_breakpoint", "file_path* line#* condition", () => ({ breakpointId: "1" })),
  tool("evaluate_expression", "expression*", ({ expression }) => ({ result: { expression, value: "42" } })),
  tool("execute_run_configuration", "name* mode", () => ({ status: "started" })),
];

const modulesOf = (project) => [join(project, "module"), ...(ide.options.modules?.[project] ?? [])];

/** A module may lie anywhere, and leads to the project that has it. */
const projectFor = (path) =>
  ide.projectAround(path) ?? state.projects.find((each) => modulesOf(each).some((root) => ide.isWithin(path, root)));

function refusal(error) {
  const listed = state.projects.flatMap((path) => [
    { name: basename(path), path },
    ...modulesOf(path).map((module) => ({ name: basename(module), path: module, workspace: basename(path) })),
  ]);
  if (!ide.options.toon) return ide.failure(JSON.stringify({ error, message: error, available_projects: listed }));
  const rows = listed.filter(({ workspace }) => !workspace).map(({ name, path }) => `  ${name},${path}`);
  return ide.failure([`error: ${error}`, `available_projects[${rows.length}]{name,path}:`, ...rows].join("\n"));
}

async function startPlugin(server, serverName, ownTools, defaultPort, [file, component]) {
  const tools = ownTools.map((each) => ide.withArgument(each, "project_path"));
  const methods = {
    initialize: greeting(serverName, "5.0.0", { tools: { listChanged: false } }),
    "tools/list": () => ({ tools: tools.filter(({ name }) => name !== state.disabledTool) }),
    "tools/call"({ name, arguments: { project_path: given, ...input } = {} }) {
      if (state.projects.length === 0) return refusal("no_project_open");
      if (!given && state.projects.length > 1) return refusal("multiple_projects_open");
      const project = projectFor(given ?? state.projects[0]);
      const found = tools.find((each) => each.name === name);
      if (!project) ide.record("refused", { server, name });
      return project ? ide.runTool(server, found, input, project) : refusal("project_not_found");
    },
  };
  const session = server === "debugger" ? { "mcp-session-id": randomUUID() } : {};
  const listening = await listen(ide.options.defaultPorts ? defaultPort : 0, async (request, response, message) => {
    if (request.url !== `/${server}-mcp/streamable-http`) return response.writeHead(404).end();
    if (request.method !== "POST") return response.writeHead(405).end();
    const isKnown = message.method === "initialize" || request.headers["mcp-session-id"] === session["mcp-session-id"];
    if (!isKnown) return response.writeHead(404).end("Session not found");
    sendJson(response, await answer(message, methods), session);
  });
  ide.ports[server] = listening.address().port;
  if (ide.options.defaultPorts) return;
  ide.write(join(ide.folders.config, "options", file), settingsXml(component, { serverPort: ide.ports[server] }));
}

export async function startPlugins() {
  if (ide.options.index) {
    await startPlugin("index", "jetbrains-index-mcp", INDEX_TOOLS, 29174, ["mcp-plugin.xml", "McpPluginSettings"]);
  }
  if (ide.options.debugger) {
    const component = "com.github.hechtcarmel.jetbrainsdebuggermcpplugin.settings.McpSettings";
    await startPlugin(
      "debugger",
      `${ide.options.product.replace("idea", "intellij")}-debugger`,
      DEBUGGER_TOOLS,
      29194,
      ["JetBrainsDebuggerMcpPlugin.xml", component],
    );
  }
}
