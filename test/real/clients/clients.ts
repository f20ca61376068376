import { executable, inTestTools } from "../../support/package.ts";
import { startModel } from "./model.ts";

const KEY = "dummy-key";
const PROMPT = "Use rig.";

const setTo1 = (...names) => Object.fromEntries(names.map((name) => [name, "1"]));
const mcpServers = (entry) => JSON.stringify({ mcpServers: { rig: entry } });

/**
 * `byHand` is the file with the least entry that makes the client wait for rig. `headless` runs one turn against
 * the model at `url`, with the user's consent to rig's tools, and touches none of the files that `rigctl setup` edits.
 */
const CLIENTS = {
  claude: {
    byHand: (command, args) => ({ ".claude.json": mcpServers({ type: "stdio", command, args, alwaysLoad: true }) }),
    headless: (url) => ({
      args: ["-p", PROMPT, "--allowedTools", "mcp__rig", "--permission-mode", "default"],
      env: {
        ANTHROPIC_BASE_URL: url,
        ANTHROPIC_API_KEY: KEY,
        ...setTo1("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_TELEMETRY", "DISABLE_AUTOUPDATER"),
      },
    }),
  },
  codex: {
    byHand: (command, args) => ({
      ".codex/config.toml": `[mcp_servers.rig]\ncommand = "${command}"\nargs = ${JSON.stringify(args)}\nrequired = true\n`,
    }),
    headless: (url) => ({
      args: [
        "exec",
        "--skip-git-repo-check",
        ...[
          'model="gpt-6.3-astra"',
          'model_provider="mock"',
          `model_providers.mock={name="mock",base_url="${url}/v1",wire_api="responses",env_key="MOCK_KEY"}`,
          'mcp_servers.rig.default_tools_approval_mode="approve"',
          "check_for_update_on_startup=false",
          "analytics.enabled=false",
          "features.plugins=false",
          "features.apps=false",
        ].flatMap((setting) => ["-c", setting]),
        PROMPT,
      ],
      env: { MOCK_KEY: KEY },
    }),
  },
  gemini: {
    byHand: (command, args) => ({ ".gemini/settings.json": mcpServers({ command, args }) }),
    headless: (url, project) => ({
      args: ["-m", "gemini-2.5-pro", "--approval-mode", "yolo", "-p", PROMPT],
      env: {
        GOOGLE_GEMINI_BASE_URL: url,
        GEMINI_API_KEY: KEY,
        GEMINI_CLI_TRUST_WORKSPACE: "true",
      },
      files: {
        [`${project}/.gemini/settings.json`]: JSON.stringify({
          security: { auth: { selectedType: "gemini-api-key" } },
          privacy: { usageStatisticsEnabled: false },
          telemetry: { enabled: false },
          general: { enableAutoUpdate: false },
        }),
      },
    }),
  },
  opencode: {
    byHand: (command, args) => ({
      ".config/opencode/opencode.json": JSON.stringify({
        mcp: { rig: { type: "local", command: [command, ...args] } },
      }),
    }),
    headless: (url) => ({
      args: ["run", "--pure", PROMPT],
      env: {
        OPENCODE_CONFIG_CONTENT: JSON.stringify({
          model: "mock/mock",
          provider: {
            mock: {
              npm: "@ai-sdk/openai-compatible",
              options: { baseURL: `${url}/v1`, apiKey: KEY },
              models: { mock: {} },
            },
          },
        }),
        ...setTo1(
          ...["AUTOUPDATE", "MODELS_FETCH", "DEFAULT_PLUGINS", "LSP_DOWNLOAD"].map((it) => `OPENCODE_DISABLE_${it}`),
        ),
        npm_config_offline: "true",
      },
    }),
  },
  pi: {
    byHand: (command, args) => ({ ".pi/agent/mcp.json": mcpServers({ command, args, exposure: "direct" }) }),
    headless: (url) => ({
      args: ["--provider", "mock", "--model", "mock", "-p", PROMPT],
      env: { PI_OFFLINE: "1", PI_TELEMETRY: "0" },
      files: {
        ".pi/agent/models.json": JSON.stringify({
          providers: {
            mock: { baseUrl: `${url}/v1`, api: "openai-completions", apiKey: KEY, models: [{ id: "mock" }] },
          },
        }),
      },
    }),
  },
};

export const CLIENT_NAMES = Object.keys(CLIENTS);

/** The PATH of a user who has the five clients. */
export const pathWithClients = () =>
  [inTestTools("clients/node_modules/.bin"), inTestTools("node24/bin"), process.env.PATH].join(":");

/** Gives a client rig's entry without `rigctl setup`. */
export function registerByHand(box, client) {
  box.files(".", CLIENTS[client].byHand(process.execPath, [executable("rig-mcp", box.install)]));
}

/** Runs a client with the model's address, its own switches for staying offline, and `args` or else one turn. */
async function run(box, client, model, { args, cwd = "work" }) {
  const headless = CLIENTS[client].headless(model.url, box.files(cwd));
  box.files(".", headless.files);
  // Whatever a client still sends to its maker ends at the scripted model, which refuses it.
  const offline = { HTTP_PROXY: model.url, HTTPS_PROXY: model.url, NO_PROXY: "127.0.0.1,localhost" };
  const env = { PATH: pathWithClients(), PWD: box.path(cwd), TMPDIR: box.files("../tmp"), ...offline, ...headless.env };
  try {
    return await box.run(inTestTools("clients/node_modules/.bin", client), args ?? headless.args, { cwd, env });
  } finally {
    model.close();
  }
}

/** Runs one of a client's own commands, such as `mcp add`. */
export async function runClient(box, client, args) {
  return run(box, client, await startModel(), { args });
}

/**
 * Runs a real client for one turn in which its model calls `tool` on rig. Returns the `result` as the model got it,
 * the `routes` that the model had to take to the tool, and the bodies of the model's `requests`.
 */
export async function callThrough(box, client, tool, input, { cwd } = {}) {
  const model = await startModel(tool, input);
  const { code, stdout, stderr } = await run(box, client, model, { cwd });
  // Clients exit with 0 even when a server never came up.
  if (code !== 0 || model.seen.result === undefined) {
    throw new Error(`${client} exited with ${code}, and its model got no result from ${tool}.\n${stdout}${stderr}`);
  }
  return model.seen;
}
