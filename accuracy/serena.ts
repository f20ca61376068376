import { TestAgent, textOf } from "../test/support/agent.ts";
import { inTestTools } from "../test/support/package.ts";
import type { Language } from "./grammars.ts";
import { install } from "./install.ts";
import type { Renamer } from "./renames.ts";
import type { Workspace } from "./workspace.ts";

const SERENA = {
  name: "serena",
  prepare: `python3 -m venv .; bin/pip install --quiet serena-agent==2.1.0
    npm_dependencies typescript-language-server@5.1.3 typescript@5.9.3`,
};

const inSerena = (path: string): string => inTestTools("accuracy", SERENA.name, path);
const typescript = {
  key: "typescript",
  settings: { ls_path: inSerena("node_modules/.bin/typescript-language-server") },
};
const cpp = { key: "cpp", settings: { ls_path: "/usr/bin/clangd-16" } };

/** Serena's name for each language, and the settings with which it downloads no server. */
const SERVERS: Partial<Record<Language, { key: string; settings: object }>> = {
  typescript,
  javascript: typescript,
  python: { key: "python", settings: { ls_path: inTestTools("pyright/node_modules/.bin/pyright-langserver") } },
  go: { key: "go", settings: {} },
  rust: { key: "rust", settings: { ls_path: "/usr/bin/rust-analyzer" } },
  c: cpp,
  cpp,
};

interface Found {
  name_path: string;
  /** Counted from 0. */
  body_location: { start_line: number; end_line: number };
}

/** Throws if Serena cannot serve the project's language. */
export async function startSerena({ box, root, project, files }: Workspace): Promise<Renamer> {
  const server = SERVERS[project.language];
  if (!server) throw new Error("the test tools have no server that it starts");
  install(SERENA);
  // JSON is YAML.
  const config = { projects: [], web_dashboard: false, ls_specific_settings: { [server.key]: server.settings } };
  const home = box.files("serena", { "serena_config.yml": JSON.stringify(config) });
  box.files(root, {
    ".serena/project.yml": JSON.stringify({ project_name: project.name, language_servers: [server.key] }),
  });
  const args = ["start-mcp-server", "--project", root, "--context", "agent", "--agent-interface", "tools"];
  const env = { SERENA_HOME: home, SERENA_USAGE_REPORTING: "false" };
  const agent = await new TestAgent(box.spawn(inSerena("bin/serena"), args, { cwd: root, env })).initialize();

  const call = async (tool: string, input: object) => {
    const result = await agent.call(tool, input);
    const text = textOf(result);
    return { text, refusal: result.isError || text.startsWith("Error") ? "error" : undefined };
  };
  const probe = await call("get_symbols_overview", { relative_path: files.find((file) => project.sources.test(file)) });
  if (probe.refusal) throw new Error(probe.text);

  // It takes no line, so its own search gives the path of the innermost namesake around that line.
  return async ({ name, kind, file, line }, newName) => {
    const search = await call("find_symbol", { name_path_pattern: name, relative_path: file });
    if (search.refusal) return search;
    const namesakes: Found[] = JSON.parse(search.text);
    // It lists an attribute once, however often that is assigned.
    const only = kind !== "parameter" && namesakes.length === 1 ? namesakes[0] : undefined;
    const [found = only] = namesakes
      .filter(({ body_location: { start_line, end_line } }) => start_line < line && line <= end_line + 1)
      .sort((a, b) => b.body_location.start_line - a.body_location.start_line);
    if (!found) return { text: `find_symbol has nothing on that line: ${search.text}`, refusal: "not_found" };
    return call("rename_symbol", { name_path: `/${found.name_path}`, relative_path: file, new_name: newName });
  };
}
