import { randomInt } from "node:crypto";
import { chmodSync, existsSync } from "node:fs";
import { connect } from "node:net";
import { join } from "node:path";
import { foldersOf, productInfo, settingsXml } from "../doubles/jetbrains/products.ts";
import { readJournal } from "./mcp-server.ts";
import { doubleScript } from "./package.ts";
import { isAlive, kill } from "./processes.ts";
import { until } from "./until.ts";

export interface IdeOptions {
  /** An IDE's id; `goland` by default. */
  product?: string;
  /**
   * Decides its habits; 2026.2 by default. 2025.1 has no MCP server. 2025.2 takes the project from a header, and
   * 2025.3 from an argument; both have only SSE and the old tools. 2026.1 adds /stream, 2026.2 the new tools,
   * 2026.3 the instance file, and 2027.1 the token.
   */
  version?: string;
  /** Where it is installed, from the home folder; `ides/<product>-<version>` by default. */
  folder?: string;
  /** An absolute folder in place of the usual one for its config. */
  configFolder?: string;
  /** The options of mcpServer.xml, beside "on, at some port". `false` leaves the config folder unmade. */
  mcp?: false | Record<string, unknown>;
  steroid?: "text" | "flat" | "bridge" | "plus";
  steroidPort?: number;
  /** Steroid answers 404 on its bridge. */
  noBridge?: boolean;
  index?: boolean;
  debugger?: boolean;
  /** The plugins listen on GoLand's default ports, and write no settings. */
  defaultPorts?: boolean;
  /** The plugins answer in TOON instead of JSON. */
  toon?: boolean;
  /** Each start takes another port. */
  movingPort?: boolean;
  /** False keeps it from saving a moved port when it quits. */
  savesPort?: boolean;
  /** False keeps it from reopening the projects that it last had. */
  reopen?: boolean;
  startMs?: number;
  /** It dies after it has taken its lock. */
  crashOnStart?: boolean;
  /** The launcher exits at once. */
  failWith?: { code: number; output: string };
  needsDisplay?: boolean;
  /** It opens no project that its settings do not trust, and none in a second window unless they say so. */
  dialogs?: boolean;
  /** How soon a /stream session needs its GET stream. */
  streamWithinMs?: number;
  hiddenTools?: string[];
  onlyTools?: string[];
  /** Further built-in tools, each as a name and a signature: `["git_status", "path* limit#"]`. */
  extraTools?: [string, string][];
}

export interface Script {
  /** A text, or an object that is sent as JSON, in place of what the tool would do. */
  reply?: unknown;
  /** A whole MCP result instead. */
  result?: unknown;
  /** Files of the project that the call writes. */
  writes?: Record<string, string>;
  progress?: string[];
  delayMs?: number;
  /** It answers once this file exists. */
  until?: string;
  /** The project is closed while the call runs. */
  closes?: boolean;
}

/** An installed double of a JetBrains IDE, whoever starts it. Its journal and scripts outlast its processes. */
export class IdeDouble {
  readonly folder;
  readonly launcher;
  /** Its `config`, `system`, `plugins` and `discovery` folders. */
  readonly folders;
  private scripts = {};

  constructor(
    private box,
    private options: IdeOptions,
  ) {
    const info = productInfo(options);
    const [{ launcherPath, vmOptionsFilePath }] = info.launch;
    this.folder = box.path(options.folder ?? `ides/${options.product}-${options.version}`);
    this.launcher = join(this.folder, launcherPath);
    this.folders = foldersOf(options, box.home);
    const quoted = (text) => `'${text.replaceAll("'", `'\\''`)}'`;
    const words = [this.launcher, process.execPath, doubleScript("jetbrains"), this.folder].map(quoted);
    box.files(this.folder, {
      "product-info.json": JSON.stringify(info, null, 2),
      // The process then goes by the launcher's name, as the real one does.
      [launcherPath]: `#!/bin/bash\nexec -a ${words.join(" ")} "$@"\n`,
      [vmOptionsFilePath]: "-Xmx2048m\n",
    });
    chmodSync(this.launcher, 0o755);
    this.configure({});
    if (options.mcp !== false) this.saveMcpSettings(options.mcp);
  }

  /** Changes its options for the next start. */
  configure(options: IdeOptions) {
    Object.assign(this.options, options);
    this.box.files(this.folder, { "double.json": JSON.stringify(this.options) });
  }

  /** Below the ports that the system hands out, and apart from those of other tests. */
  readonly firstPort = randomInt(10_000, 28_000);

  saveMcpSettings(values = {}) {
    const xml = settingsXml("McpServerSettings", { enableMcpServer: true, mcpServerPort: this.firstPort, ...values });
    this.box.files(this.folders.config, { "options/mcpServer.xml": xml });
  }

  /** Starts it as its user would, and waits until it serves. */
  async start(projects = [], { args = [], env = {} } = {}) {
    const { pid } = this.box.spawn(this.launcher, [...args, ...projects], { env, stdio: "ignore" });
    await until(`${this.launcher} is ready`, () => this.events("ready").some((event) => event.pid === pid));
    return this;
  }

  /** Of the process that was started last. */
  get pid() {
    return this.events("start").at(-1)?.pid;
  }

  get isRunning() {
    return this.pid !== undefined && isAlive(this.pid);
  }

  open(...paths) {
    return this.command("open", { paths });
  }

  close(path) {
    return this.command("close", { path });
  }

  /**
   * `indexing` lists project paths, and `disabledTool` names one of a plugin's. The flags are `modal`,
   * `forgetSessions` (Steroid's) and `staleInstanceFile`.
   */
  set(state) {
    return this.command("set", { state });
  }

  /** `builtIn`, `steroid`, `index`, `debugger` and `web`. */
  ports() {
    return this.command("ports");
  }

  /** Decides how a tool of any of its servers answers from now on. Without a script it works as usual again. */
  async script(tool, script?: Script) {
    this.scripts[tool] = script;
    this.box.files(this.folder, { "scripts.json": JSON.stringify(this.scripts) });
    if (this.isRunning) await this.command("reloadScripts");
  }

  /** Exits cleanly, and takes its lock and markers along. */
  quit() {
    return this.end("SIGTERM");
  }

  /** Crashes, and leaves its files. */
  kill() {
    return this.end("SIGKILL");
  }

  hang() {
    kill(this.pid, "SIGSTOP");
  }

  resume() {
    kill(this.pid, "SIGCONT");
  }

  /**
   * The journal's kinds: launcher and start (with args and env), ready, "handed over", opened, closed, dialog,
   * session, call, refused, cancelled, quit, and alarm for a request that would have disturbed the user.
   */
  events(kind) {
    return readJournal(join(this.folder, "journal.jsonl")).filter((event) => event.kind === kind);
  }

  /** The calls that ran, each with `server`, `name`, `project` and `input`. */
  calls(name?) {
    return this.events("call").filter((event) => name === undefined || event.name === name);
  }

  untilCalled(name, times = 1) {
    return until(`${name} was called`, () => this.calls(name).length >= times);
  }

  /** Also `startBuiltIn`, `stopBuiltIn` and `startSteroid`, which moves Steroid to another port. */
  async command(command, input = {}) {
    const address = join(this.folders.system, ".port");
    await until("the IDE takes commands", () => existsSync(address));
    const socket = connect(address);
    socket.write(`${JSON.stringify({ command, ...input })}\n`);
    return JSON.parse(Buffer.concat(await socket.toArray()).toString());
  }

  private async end(signal) {
    const { pid } = this;
    kill(pid, signal);
    await until("the IDE has ended", () => !isAlive(pid));
  }
}

export function installIde(box, options: IdeOptions = {}) {
  return new IdeDouble(box, { product: "goland", version: "2026.2", ...options });
}

/** Installs a double and starts it with these projects, given as absolute paths. */
export function startIde(box, { projects = [], ...options }: IdeOptions & { projects?: string[] } = {}) {
  return installIde(box, options).start(projects);
}

/** The backends of one project in `list_projects`, less the language servers. */
export async function ideBackends(agent, name) {
  const { projects } = await agent.json("list_projects", { limit: 1000 });
  const project = projects.find(({ project_name }) => project_name === name);
  return project?.backends.filter(({ kind }) => kind !== "headless") ?? [];
}

/** Waits until exactly this many of an IDE's servers answer for a project. */
export function untilServed(agent, name, servers = 1) {
  return until(`${servers} server(s) have ${name}`, async () => {
    const backends = await ideBackends(agent, name);
    return backends.length === servers && backends.every(({ state }) => state === "ready" || state === "indexing");
  });
}
