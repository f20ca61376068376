import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join, resolve } from "node:path";
import { TestAgent } from "./agent.ts";
import { executable, ROOT } from "./package.ts";
import { kill, processesWithHome } from "./processes.ts";
import { until } from "./until.ts";

/** A throw-away home with its own daemon. Everything runs as the built executables, with only HOME and PATH set. */
export class Sandbox {
  // Short, and not under TMPDIR: macOS's is too long for a socket address.
  readonly root = realpathSync(mkdtempSync("/tmp/rigt-"));
  readonly home;
  readonly env;
  /** The package whose executables are run. */
  install = ROOT;
  /** A command that every program is run through. */
  wrapper = [];
  private children = new Set();

  constructor({ home = "h", env = {} } = {}) {
    this.home = join(this.root, home);
    mkdirSync(this.home, { recursive: true });
    this.env = { HOME: this.home, PATH: process.env.PATH, ...env };
  }

  path(...segments) {
    return resolve(this.home, ...segments);
  }

  /** Writes files under a folder of the home, and returns the folder. */
  files(folder, files = {}) {
    mkdirSync(this.path(folder), { recursive: true });
    for (const [name, content] of Object.entries(files)) {
      mkdirSync(dirname(this.path(folder, name)), { recursive: true });
      writeFileSync(this.path(folder, name), content);
    }
    return this.path(folder);
  }

  read(...segments) {
    return readFileSync(this.path(...segments), "utf8");
  }

  git(folder, ...args) {
    const identity = [
      "-c",
      "user.name=test",
      "-c",
      "user.email=test@example.invalid",
      "-c",
      "protocol.file.allow=always",
    ];
    return execFileSync("git", [...identity, ...args], {
      cwd: this.path(folder),
      env: this.env,
      encoding: "utf8",
      stdio: "pipe",
    });
  }

  /** A git repository with these files committed. */
  repository(folder, files = {}) {
    const path = this.files(folder, files);
    this.git(folder, "init", "-q", "-b", "main");
    this.git(folder, "add", "-A");
    this.git(folder, "commit", "-q", "--allow-empty", "-m", "start");
    return path;
  }

  worktree(repository, folder) {
    this.git(repository, "worktree", "add", "-q", "--detach", this.path(folder));
    return this.path(folder);
  }

  /** Replaces config.json. A running daemon takes a moment to see it. */
  configure(config) {
    mkdirSync(this.path(".rig"), { recursive: true, mode: 0o700 });
    writeFileSync(this.path(".rig/config.new"), typeof config === "string" ? config : JSON.stringify(config, null, 2));
    renameSync(this.path(".rig/config.new"), this.path(".rig/config.json"));
  }

  /** Starts any program in the sandbox. It is killed with the sandbox. */
  spawn(command, args = [], { cwd = this.home, env = {}, ...options } = {}) {
    const [program, ...words] = [...this.wrapper, command, ...args];
    const child = spawn(program, words, { cwd: this.path(cwd), env: { ...this.env, ...env }, ...options });
    this.children.add(child);
    return child.on("exit", () => this.children.delete(child));
  }

  /** Runs a program to its end. */
  async run(command, args = [], { input = "", ...options } = {}) {
    const child = this.spawn(command, args, options);
    child.stdin.on("error", () => {}).end(input);
    const collected = async (stream) => Buffer.concat(await stream.toArray()).toString();
    const [stdout, stderr, [code]] = await Promise.all([
      collected(child.stdout),
      collected(child.stderr),
      once(child, "exit"),
    ]);
    return { code, stdout, stderr };
  }

  rigctl(args, options = {}) {
    return this.run(process.execPath, [executable("rigctl", this.install), ...args], options);
  }

  /** The data that a command prints with `--json`. Throws if it fails. */
  async rigctlJson(args, options = {}) {
    const { code, stdout, stderr } = await this.rigctl([...args, "--json"], options);
    if (code !== 0) throw new Error(`rigctl ${args.join(" ")} exited with ${code}: ${stderr}${stdout}`);
    return JSON.parse(stdout);
  }

  /** A shim, before any handshake. */
  shim({ args = [], install = this.install, ...options } = {}) {
    return new TestAgent(this.spawn(process.execPath, [executable("rig-mcp", install), ...args], options));
  }

  /** A shim after the handshake. Takes `cwd`, `env`, `args`, and the client's `name` and `capabilities`. */
  agent({ name, capabilities, ...options } = {}) {
    return this.shim(options).initialize({ name, capabilities });
  }

  daemonPids() {
    const daemons = processesWithHome(this.home).filter(({ command }) => /^\S+ \S+rigd\.cjs( --auto)?$/.test(command));
    return daemons.map(({ pid }) => pid);
  }

  /** SIGKILL, and waits until it is dead. */
  async killDaemon() {
    const pids = await until("a daemon runs", () => this.daemonPids().length > 0 && this.daemonPids());
    for (const pid of pids) kill(pid);
    await until("the daemon is dead", () => !this.daemonPids().some((pid) => pids.includes(pid)));
  }

  daemonLog() {
    return existsSync(this.path(".rig/logs/daemon.log")) ? this.read(".rig/logs/daemon.log") : "";
  }

  async dispose() {
    for (const child of this.children) child.kill("SIGKILL");
    await until("the sandbox's processes have ended", () => {
      const left = processesWithHome(this.home);
      for (const { pid } of left) kill(pid);
      return left.length === 0;
    });
    rmSync(this.root, { recursive: true, force: true, maxRetries: 5 });
  }
}
