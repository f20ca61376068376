import { names, type ToolTable } from "./tools.ts";

/** Before 2026.2 no tool says that it only reads. */
export const BUILT_IN_TOOLS: ToolTable = {
  projectArguments: ["projectPath"],
  replaced: names("list_projects open_project"),
  read: names(`
    get_file_problems lint_files analyze_calls get_project_modules get_project_dependencies get_symbol_info
    get_all_open_file_paths list_directory_tree get_repositories get_run_configurations get_file_text_by_path
    read_file find_files_by_* search_in_files_by_* search_text search_regex search_file search_symbol
    git_status get_ide_diagnostics get_rails_* xdebug_get_* xdebug_list_*`),
  // A breakpoint's condition is code too.
  execute: /^(execute_\w+|xdebug_(?!get_|list_)\w+)$/,
  redundant: names(`
    get_file_text_by_path read_file find_files_by_* search_in_files_by_* search_text search_regex search_file
    list_directory_tree create_new_file replace_text_in_file apply_patch permission_prompt
    get_symbol_info search_symbol get_file_problems rename_refactoring reformat_file`),
};

/** The IDE confirms these with its user, unless it is in brave mode. The router `execute_tool` is not among them. */
export const ASKS_ITSELF = names("execute_terminal_command execute_run_configuration");

/** Cheap reads, best first. Users can hide any tool, and the router with an empty command does nothing either. */
export const PROBES = ["get_all_open_file_paths", "get_project_modules", "get_project_dependencies", "execute_tool"];
