import { PRODUCTS } from "../install/products.ts";
import { optionValue, readComponent } from "../install/settings.ts";
import { PathDialect, type Sync } from "./path-dialect.ts";
import { isPluginMiss, modulesInPluginRefusal, projectsInPluginRefusal } from "./refusals.ts";
import type { ServerType } from "./server-type.ts";
import { names, type ToolTable } from "./tools.ts";

/** Each product has a default port of its own, counting from the plugin's first. */
const DEFAULT_PORTS = 13;

interface Plugin {
  readonly id: string;
  readonly name: string;
  readonly firstPort: number;
  /** Where a port of the user's choosing is saved. */
  readonly settings: readonly [file: string, component: string];
  readonly probe: string;
  readonly sync?: Sync;
  readonly table: Omit<ToolTable, "projectArguments">;
}

function pluginServer({ id, name, firstPort, settings, probe, sync, table }: Plugin): ServerType {
  // It calls itself after its IDE, as in `goland-index`.
  const ides = ["jetbrains", "intellij", "aqua", ...PRODUCTS.map((product) => product.id)];
  const serverName = new RegExp(`^(${ides.join("|")})-${id}(-mcp)?$`);
  const spec = {
    table: { ...table, projectArguments: ["project_path"] },
    probes: [probe],
    sync,
    isMiss: isPluginMiss,
    projectsIn: projectsInPluginRefusal,
    modulesIn: modulesInPluginRefusal,
  };
  return {
    kind: "jetbrains",
    plugin: { id, name },
    listsProjects: false,
    async locate({ config }) {
      const chosen = config && Number(optionValue(await readComponent(config, ...settings), "serverPort"));
      return {
        isExpected: false,
        mayUse: (port) => port === chosen || (port >= firstPort && port < firstPort + DEFAULT_PORTS),
        addressAt: (origin) => ({ url: `${origin}/${id}-mcp/streamable-http`, sseUrl: `${origin}/${id}-mcp/sse` }),
      };
    },
    recognises: ({ serverInfo }) => serverName.test(serverInfo.name),
    speak: (connection) => new PathDialect(connection, spec),
  };
}

export const indexServer = pluginServer({
  id: "index",
  name: "index plugin",
  firstPort: 29170,
  settings: ["mcp-plugin.xml", "McpPluginSettings"],
  probe: "ide_index_status",
  // By default it answers from the files as the IDE last saw them, without the agent's own edits.
  sync: {
    tool: "ide_sync_files",
    except: names("ide_index_status ide_get_* ide_set_* ide_lifecycle_* ide_close_project ide_restart"),
  },
  table: {
    replaced: names("ide_project_status ide_open_project ide_open_workspace"),
    read: names(`
      ide_find_* ide_search_text ide_diagnostics ide_index_status ide_sync_files ide_read_file ide_get_*
      ide_type_hierarchy ide_call_hierarchy ide_file_structure ide_list_tests ide_lifecycle_log
      ide_symbol_info ide_project_diagnostics`),
    execute: names("ide_run_* ide_install_plugin ide_restart"),
    redundant: names(`
      ide_find_references ide_find_definition ide_find_implementations ide_find_symbol ide_find_class ide_find_file
      ide_search_text ide_read_file ide_diagnostics ide_call_hierarchy ide_file_structure ide_refactor_rename
      ide_reformat_code`),
  },
});

export const debuggerServer = pluginServer({
  id: "debugger",
  name: "debugger plugin",
  firstPort: 29190,
  settings: [
    "JetBrainsDebuggerMcpPlugin.xml",
    "com.github.hechtcarmel.jetbrainsdebuggermcpplugin.settings.McpSettings",
  ],
  probe: "list_debug_sessions",
  table: {
    read: names("list_* get_* wait_for_pause"),
    // A breakpoint's condition and a variable's new value are code too.
    execute: names("execute_* evaluate_* start_debug_session set_breakpoint set_variable trace_execution"),
  },
});
