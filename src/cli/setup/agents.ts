import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import which from "which";
import { userHome } from "../../common/home.ts";
import type { JsonObject } from "../../common/json.ts";
import { DEFAULT_ENDPOINT_VARIABLE } from "../../common/wire/shim-protocol.ts";

/** An MCP client that setup knows. docs/setup.md says where each fact comes from. */
export interface AgentClient {
  readonly id: string;
  readonly name: string;
  readonly executables: readonly string[];
  /** It exists once the agent has run. */
  readonly folder: string;
  /** Each of them is read by the agent. The first is created if there is none. */
  readonly files: readonly [string, ...string[]];
  readonly serversKey: string;
  /** What makes it wait for rig and show its tools. A value that the user has set wins. */
  readonly defaults: JsonObject;
  /** The command and its arguments are one list, and the variables are under `environment`. */
  readonly commandAsList: boolean;
  /** It is known to pass a shell script on as one argument, so its entry can outlive the launcher. */
  readonly takesGuard: boolean;
  /** The folder that it loads skills from. */
  readonly skills: string | undefined;
}

/** Codex gives a server none of these unless its entry names them. */
const PASSED_BY_CODEX = [
  ...[
    "DISPLAY",
    "WAYLAND_DISPLAY",
    "XAUTHORITY",
    "DBUS_SESSION_BUS_ADDRESS",
    "SSH_AUTH_SOCK",
    DEFAULT_ENDPOINT_VARIABLE,
  ],
  ...["XDG_RUNTIME_DIR", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_CACHE_HOME"],
];

export const inHome = (...segments: string[]): string => resolve(userHome(), ...segments);

export const inConfigHome = (...segments: string[]): string =>
  resolve(process.env.XDG_CONFIG_HOME || inHome(".config"), ...segments);

const inAppSettings = (name: string): string =>
  process.platform === "darwin" ? inHome("Library/Application Support", name) : inConfigHome(name);

export function knownAgents(): AgentClient[] {
  const { CLAUDE_CONFIG_DIR, CODEX_HOME, GEMINI_CLI_HOME, PI_CODING_AGENT_DIR } = process.env;
  const claude = resolve(CLAUDE_CONFIG_DIR || inHome(".claude"));
  const stdio = { type: "stdio" };
  const vscode = { serversKey: "servers", defaults: stdio };
  const ownSkills = (folder: string): Partial<AgentClient> => ({ skills: join(folder, "skills") });
  return [
    agent("claude", "Claude Code", claude, [resolve(CLAUDE_CONFIG_DIR || userHome(), ".claude.json")], {
      defaults: { ...stdio, alwaysLoad: true },
      takesGuard: true,
      ...ownSkills(claude),
    }),
    agent("codex", "Codex", CODEX_HOME || inHome(".codex"), ["config.toml"], {
      serversKey: "mcp_servers",
      defaults: { required: true, env_vars: PASSED_BY_CODEX },
      takesGuard: true,
    }),
    agent("gemini", "Gemini CLI", join(GEMINI_CLI_HOME || userHome(), ".gemini"), ["settings.json"], {
      takesGuard: true,
    }),
    agent("opencode", "opencode", inConfigHome("opencode"), ["opencode.jsonc", "opencode.json"], {
      serversKey: "mcp",
      defaults: { type: "local" },
      commandAsList: true,
      takesGuard: true,
    }),
    agent("pi", "pi", PI_CODING_AGENT_DIR || inHome(".pi/agent"), ["mcp.json"], {
      defaults: { exposure: "direct" },
      takesGuard: true,
    }),
    agent("cursor", "Cursor", inHome(".cursor"), ["mcp.json"], { executables: ["cursor", "cursor-agent"] }),
    agent("code", "VS Code", inAppSettings("Code"), ["User/mcp.json"], vscode),
    agent("code-insiders", "VS Code Insiders", inAppSettings("Code - Insiders"), ["User/mcp.json"], vscode),
    agent("claude-desktop", "Claude Desktop", inAppSettings("Claude"), ["claude_desktop_config.json"], {
      skills: undefined,
    }),
    agent(
      "windsurf",
      "Windsurf",
      inHome(".codeium/windsurf"),
      ["mcp_config.json"],
      ownSkills(inHome(".codeium/windsurf")),
    ),
    agent("devin", "Devin Desktop", inConfigHome("devin"), ["mcp_config.json"], ownSkills(inConfigHome("devin"))),
    agent("zed", "Zed", inConfigHome("zed"), ["settings.json"], {
      executables: ["zed", "zeditor"],
      serversKey: "context_servers",
    }),
    agent("junie", "Junie", inHome(".junie"), ["mcp/mcp.json"], ownSkills(inHome(".junie"))),
  ];
}

export function isPresent({ executables, folder, files }: AgentClient): boolean {
  // ZFS has a daemon called zed in sbin.
  const isOnPath = (name: string): boolean =>
    which.sync(name, { nothrow: true, all: true })?.some((path) => !path.includes("/sbin/")) === true;
  return [folder, ...files].some((path) => existsSync(path)) || executables.some(isOnPath);
}

function agent(
  id: string,
  name: string,
  folder: string,
  files: AgentClient["files"],
  rest: Partial<AgentClient> = {},
): AgentClient {
  return {
    id,
    name,
    executables: [id],
    folder: resolve(folder),
    files: files.map((file) => resolve(folder, file)) as [string, ...string[]],
    serversKey: "mcpServers",
    defaults: {},
    commandAsList: false,
    takesGuard: false,
    skills: inHome(".agents/skills"),
    ...rest,
  };
}
