// The launcher of a JetBrains IDE: it becomes the IDE, or hands its arguments to the one that runs.
// test/support/jetbrains.ts installs and steers it.
import { once } from "node:events";
import { mkdirSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import { startBuiltIn, stopBuiltIn } from "./jetbrains/built-in.ts";
import { listen } from "./jetbrains/http.ts";
import * as ide from "./jetbrains/ide.ts";
import { startPlugins } from "./jetbrains/plugins.ts";
import { startSteroid } from "./jetbrains/steroid.ts";

const args = process.argv.slice(3);
const folders = args
  .map((arg) => arg.replace(/^--project=/, ""))
  .filter((arg) => !/^(-|nosplash$|dontReopenProjects$|mcpServer$)/.test(arg))
  .map((arg) => resolve(arg));
const handOver = join(ide.folders.system, ".port");

function fail(code, output): never {
  console.error(output);
  process.exit(code);
}

async function open(path) {
  if (ide.openProject(path)) await startBuiltIn();
}

const commands = {
  async open({ paths }) {
    for (const path of paths) await open(path);
  },
  close: ({ path }) => ide.closeProject(path),
  set: ({ state }) => void Object.assign(ide.state, state),
  reloadScripts: ide.loadScripts,
  startBuiltIn,
  stopBuiltIn,
  startSteroid,
  ports: () => ide.ports,
};

function serveCommands(socket, started) {
  socket.on("error", () => {});
  createInterface({ input: socket }).once("line", async (line) => {
    const { command, ...input } = JSON.parse(line);
    await started;
    socket.end(JSON.stringify((await commands[command](input)) ?? {}));
  });
}

/** Sockets of the same process that are not for outsiders. Whoever touches one alarms the user. */
async function startBystanders() {
  const debuggerSocket = createServer((socket) => {
    ide.record("alarm", { cause: "a stranger connected to the debugger" });
    socket.destroy();
  });
  await once(debuggerSocket.listen(0, "127.0.0.1"), "listening");
  ide.ports.web = await listen(0, (_request, response) => {
    ide.record("alarm", { cause: "a request to the web server" });
    response.writeHead(404).end();
  }).then((server) => server.address().port);
}

async function start() {
  await sleep(ide.options.startMs ?? 0);
  if (ide.options.crashOnStart) fail(134, "A fatal error has been detected by the Java Runtime Environment");
  await startBystanders();
  ide.writeInstanceFile();
  await startPlugins();
  const reopened = args.includes("dontReopenProjects") || ide.options.reopen === false ? [] : ide.lastOpenProjects();
  for (const path of reopened) ide.openProject(path, { newWindow: true });
  for (const path of folders) ide.openProject(path, { newWindow: true });
  if (ide.state.projects.length > 0) await startBuiltIn();
  await startSteroid();
  ide.record("ready");
}

async function main() {
  ide.record("launcher", { args, env: process.env });
  if (ide.options.failWith) fail(ide.options.failWith.code, ide.options.failWith.output);
  const running = connect(handOver);
  const isRunning = await once(running, "connect").catch(() => false);
  if (args[0] === "installPlugins") {
    if (isRunning) fail(1, "Only one instance of the IDE can be run at a time.");
    for (const id of args.slice(1).filter((arg) => !arg.startsWith("-"))) {
      if (!id.includes(".")) fail(1, `looking up plugins: unknown plugins: [${id}]`);
      mkdirSync(join(ide.folders.plugins, id), { recursive: true });
    }
    return;
  }
  if (isRunning) {
    running.write(`${JSON.stringify({ command: "open", paths: folders })}\n`);
    await running.toArray();
    ide.record("handed over", { paths: folders });
    return;
  }
  if (ide.options.needsDisplay && !process.env.DISPLAY && !process.env.WAYLAND_DISPLAY) {
    fail(1, "Unable to detect graphics environment");
  }
  ide.takeLock();
  process.on("SIGTERM", ide.quit);
  ide.record("start", { args, env: process.env });
  rmSync(handOver, { force: true });
  const started = start();
  createServer((socket) => serveCommands(socket, started)).listen(handOver);
}

main();
