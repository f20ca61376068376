// Stands in for `systemctl --user` and `launchctl`, whose managers need a booted machine. It runs what the installed
// unit or plist says, restarts it by that file's rules, and keeps its state in ~/manager.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import plist from "plist";

const { HOME } = process.env;
const [program, ...args] = process.argv.slice(2);
const state = (name) => `${HOME}/manager/${name}`;
const pid = () => (existsSync(state("pid")) ? Number(readFileSync(state("pid"), "utf8")) : 0);

function fromUnit() {
  const unit = readFileSync(`${HOME}/.config/systemd/user/rigd.service`, "utf8");
  const values = (key) => [...unit.matchAll(new RegExp(`^${key}=(.*)$`, "gm"))].map(([, value]) => value);
  const words = (line) => line.match(/"(\\.|[^"\\])*"/g).map((word) => JSON.parse(word).replaceAll("%%", "%"));
  return {
    command: words(values("ExecStart")[0]).map((word) => word.replaceAll("$$", "$")),
    env: Object.fromEntries(values("Environment").map((line) => words(line)[0].split(/=(.*)/, 2))),
    restarts: (code) => code !== 0 && values("Restart").includes("on-failure"),
  };
}

function fromPlist() {
  const job = plist.parse(readFileSync(`${HOME}/Library/LaunchAgents/local.rigd.plist`, "utf8"));
  const restarts = (code) => code !== 0 && job.KeepAlive.SuccessfulExit === false;
  return { command: job.ProgramArguments, env: job.EnvironmentVariables, restarts };
}

async function supervise() {
  const { command, env, restarts } = program === "launchctl" ? fromPlist() : fromUnit();
  for (let starts = 0; starts < 5; starts++) {
    const child = spawn(command[0], command.slice(1), { env, stdio: "ignore" });
    writeFileSync(state("pid"), String(child.pid));
    const [code] = await once(child, "exit");
    const again = existsSync(state("loaded")) && restarts(code);
    rmSync(state("pid"));
    if (!again) return;
    await sleep(200);
  }
}

async function start() {
  writeFileSync(state("loaded"), "");
  if (pid()) return;
  spawn(process.execPath, [process.argv[1], program, "supervise"], { detached: true, stdio: "ignore" }).unref();
  while (!pid()) await sleep(2);
}

async function stop() {
  rmSync(state("loaded"), { force: true });
  if (pid()) process.kill(pid(), "SIGTERM");
  while (pid()) await sleep(10);
}

function print() {
  if (args[1].endsWith("/local.rigd") && !existsSync(state("loaded"))) process.exit(113);
  console.log(pid() ? `\tstate = running\n\tpid = ${pid()}` : "\tstate = not running");
}

const nothing = () => {};
const VERBS = {
  systemctl: {
    ...{ supervise, start, restart: () => stop().then(start), disable: stop, show: () => console.log(pid()) },
    ...{ enable: nothing, "daemon-reload": nothing, "reset-failed": nothing, "show-environment": nothing },
  },
  launchctl: { supervise, bootstrap: start, kickstart: start, bootout: stop, print },
};

mkdirSync(state(""), { recursive: true });
appendFileSync(state("log"), `${args.join(" ")}\n`);
VERBS[program][args.find((word) => word !== "--user")]();
