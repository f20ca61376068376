import { once } from "node:events";
import { cpSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { textOf } from "../../support/agent.ts";
import { inTestTools } from "../../support/package.ts";
import { isAlive, kill } from "../../support/processes.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { until } from "../../support/until.ts";

/** The recipes name these files. */
export const SHOP = {
  "package.json": '{ "name": "shop" }\n',
  "tsconfig.json": '{ "compilerOptions": { "strict": true, "noEmit": true }, "include": ["src"] }\n',
  "src/cart.ts": `export interface Item {
  price: number;
  count: number;
}

export function total(items: Item[]): number {
  let sum = 0;
  for (const item of items) {
    sum += item.price * item.count;
  }
  return sum;
}
`,
  "src/tax.ts": "export const RATE = 0.2;\n",
  "src/main.ts": `import { RATE } from "./tax";
import { total } from "./cart";

export function checkout(): number {
  return total([{ price: 2, count: 3 }]);
}
`,
  "notes.txt": "",
  "scripts/report.js": "function add(a, b) {\n  const sum = a + b;\n  return sum;\n}\nconsole.log(add(19, 2));\n",
  "test/sum.test.js": 'require("node:test")("adds up", () => require("node:assert").equal(1 + 1, 2));\n',
  ".vscode/tasks.json": JSON.stringify({
    version: "2.0.0",
    tasks: [{ label: "build", type: "process", command: "sh", args: ["-c", "echo built > built.txt; exit 3"] }],
  }),
};

const MAX_WORKSPACE_LOADS = 4;
const BROWSER_PROFILE = ".rig/code-server/browser";

/** Only what keeps the editor off the network and its welcome pages off the screen. */
const SETTINGS = {
  "workbench.startupEditor": "none",
  "chat.disableAIFeatures": true,
  "typescript.disableAutomaticTypeAcquisition": true,
  // The tests need buffers that stay unsaved, as they do on the desktop.
  "files.autoSave": "off",
};

/** A throw-away home with a display of its own, and code-server on its PATH, not provisioned yet. */
export class Desk extends Sandbox {
  constructor() {
    // A space, which conda's launcher would split.
    super({ home: "my home", env: { EXTENSIONS_GALLERY: "{}" } });
    // A prefix of its own, since conda's layout keeps extensions inside the installation.
    this.files("conda/conda-meta");
    this.files("conda/share/code-server");
    cpSync(inTestTools("code-server/bin/code-server"), this.path("conda/bin/code-server"));
    for (const part of ["bin/node", "share/code-server/out"]) {
      symlinkSync(inTestTools("code-server", part), this.path("conda", part));
    }
    this.env.PATH = `${this.env.PATH}:${this.path("conda/bin")}`;
    this.files(".", { ".profile": "export EXTENSIONS_GALLERY={}\n" });
    this.files(".local/share/code-server/User", { "settings.json": JSON.stringify(SETTINGS) });
  }

  async startDisplay() {
    const server = this.spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x900x24", "-nolisten", "tcp"]);
    this.env.DISPLAY = `:${Number((await once(server.stdout, "data"))[0])}`;
    this.xServer = server;
  }

  async xdotool(...args) {
    return (await this.run("xdotool", args.map(String))).stdout.trim();
  }

  /** A window of another program. */
  async stranger(geometry) {
    const child = this.spawn("xmessage", ["-name", "stranger", "-bg", "red", "-geometry", geometry, "secret"]);
    const id = await until("the stranger shows", () => this.xdotool("search", "--onlyvisible", "--name", "^stranger$"));
    return { id, child, close: () => child.kill() && once(child, "exit") };
  }

  /** As a user would. It needs a window manager. */
  async closeWindow(id) {
    await this.xdotool("windowactivate", "--sync", id, "key", "alt+F4");
  }

  /**
   * Opens `name.code-workspace` in a further window, and gives a function that closes it. On a workspace file's first
   * load, code-server often drops the folders and stays empty. It caches them all the same, so a second load has them.
   */
  async openWorkspace(name) {
    for (let loads = 1; ; loads++) {
      const { projects, close } = await this.loadWorkspace(name);
      if (projects > 0) return close;
      if (loads === MAX_WORKSPACE_LOADS) throw new Error(`code-server shows no folders in ${name}.code-workspace`);
      await close();
    }
  }

  async loadWorkspace(name) {
    const windows = async () => (await this.rigctlJson(["status"])).backends.filter(({ kind }) => kind === "vscode");
    const before = (await windows()).map((window) => window.name);
    const added = async () => (await windows()).find((window) => !before.includes(window.name));
    const file = encodeURIComponent(this.path(`${name}.code-workspace`));
    // The running browser takes the window over, and is logged in.
    await this.run("chromium", [
      `--user-data-dir=${this.path(BROWSER_PROFILE)}`,
      `--app=http://127.0.0.1:${this.server.port}/?workspace=${file}`,
      ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
    ]);
    const { projects } = await until("the workspace's window has joined", added, 120_000);
    const title = `${name} \\(Workspace\\)`;
    const id = await until("it has its title", () => this.xdotool("search", "--onlyvisible", "--name", title));
    const close = async () => {
      await this.closeWindow(id);
      await until("the workspace's window has left", async () => !(await added()));
    };
    return { projects, close };
  }

  get server() {
    return JSON.parse(this.read(".rig/state/code-server.json"));
  }

  /** Chromium overwrites its environment, so its processes are known by their profile. */
  browserPids() {
    return readdirSync("/proc").flatMap((name) => {
      try {
        return readFileSync(`/proc/${name}/cmdline`, "utf8").includes(this.path(BROWSER_PROFILE)) ? Number(name) : [];
      } catch {
        return [];
      }
    });
  }

  async killBrowser() {
    await until("the browser has ended", () => {
      const pids = this.browserPids().filter(isAlive);
      for (const pid of pids) kill(pid);
      return pids.length === 0;
    });
  }

  async dispose() {
    await this.killBrowser();
    // Asked politely, it takes its socket along.
    if (this.xServer?.kill()) await once(this.xServer, "exit");
    await super.dispose();
  }
}

/** Runs a script, and gives its text. Throws if it fails. */
export async function script(agent, code, input = {}) {
  const result = await agent.call("vscode_execute_code", { code, reason: "a test", ...input });
  if (result.isError) throw new Error(textOf(result));
  return textOf(result);
}
