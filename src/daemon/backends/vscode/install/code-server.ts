import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as z from "zod";
import type { Environment } from "../../../../common/environment.ts";
import { writeAtomically } from "../../../../common/files.ts";
import { changeOwn, inRigHome, socketAddress, userHome } from "../../../../common/home.ts";
import { realPath } from "../../../../common/paths.ts";
import { StoredFile } from "../../../../common/stored.ts";
import { isListening } from "../../../../common/wire/dial.ts";
import type { Installation, Launch, Program } from "../../../ides/family.ts";
import { readForeignFile } from "../../../system/foreign-files.ts";
import { isSameProcess, ownProcess } from "../../../system/processes.ts";
import { closeBrowsers, findBrowser, openInBrowser } from "./browser.ts";
import { CODE_SERVER, claimOf, SILENT_EXTENSION } from "./editors.ts";
import { extensionPlans } from "./extensions.ts";
import type { FoundEditor } from "./installations.ts";

const POLL_MS = 100;
/** By default a host would outlive a killed browser by three hours. */
const RECONNECTION_GRACE_S = 120;

const serverSchema = z.object({ pid: z.int(), start: z.string(), port: z.int(), password: z.string() });
type CodeServerRecord = z.infer<typeof serverSchema>;

const stored = (): StoredFile<CodeServerRecord> => new StoredFile("code-server.json", 1, serverSchema);
const configFile = (): string => inRigHome(CODE_SERVER, "config.yaml");

/** rig runs a server of its own, on the user's settings and extensions, and opens a browser window on it. */
export function codeServer(found: FoundEditor, env: Environment): Installation {
  const { command, before, data, extensions } = layoutOf(found.location, env);
  const program = (args: readonly string[]): Program => ({
    command,
    args: [...before, "--user-data-dir", data, "--extensions-dir", extensions, ...args],
  });
  return {
    id: CODE_SERVER,
    product: CODE_SERVER,
    ...found,
    kinds: ["vscode"],
    headless: true,
    // Without a config to read, the command would write one for the user.
    ...extensionPlans({
      product: CODE_SERVER,
      folder: extensions,
      env,
      program: (args) => program(["--config", "/dev/null", ...args]),
    }),
    claim: claimOf,
    likelyObstacle: async () => SILENT_EXTENSION,
    runningPid: async () => (await runningServer())?.pid,
    async open(launch) {
      const browser = await findBrowser(launch.env);
      const { port, password } = (await runningServer()) ?? (await startServer(launch, program));
      // The server opens this socket once it has its port, so the password goes to nobody else.
      while (!(await isListening(sessionSocket()))) await sleep(POLL_MS, undefined, { signal: launch.signal });
      const login = `http://127.0.0.1:${port}/login?folder=${encodeURIComponent(launch.path)}`;
      await openInBrowser(launch, browser, login, password);
    },
  };
}

const sessionSocket = (): string => socketAddress(`${CODE_SERVER}/session.sock`);

async function runningServer(): Promise<CodeServerRecord | undefined> {
  const server = stored().read();
  return server && (await isSameProcess(server)) ? server : undefined;
}

async function startServer(launch: Launch, program: (args: readonly string[]) => Program): Promise<CodeServerRecord> {
  // Their windows belong to a server that has gone.
  await closeBrowsers(launch.signal);
  // A browser keeps a window's state, unsaved text included, by port.
  const port = await freePort(stored().read()?.port ?? 0).catch(() => freePort(0));
  const password = randomBytes(24).toString("hex");
  // Every local user can reach a port, and can read a command line.
  const config = `bind-addr: 127.0.0.1:${port}\nauth: password\npassword: "${password}"\ncert: false\n`;
  changeOwn(configFile(), () => writeAtomically(configFile(), config));
  const args = [
    ...["--config", configFile(), "--session-socket", sessionSocket()],
    ...["--reconnection-grace-time", String(RECONNECTION_GRACE_S), "--disable-telemetry", "--disable-update-check"],
  ];
  // The user's own variables would win over the config.
  const overrides = { PASSWORD: "", HASHED_PASSWORD: "", PORT: "", CODE_SERVER_HOST: "" };
  const pid = await launch.start({ ...program(args), env: overrides });
  const server = { pid, start: (await ownProcess(pid))?.start ?? "", port, password };
  changeOwn(stored().path, () => stored().write(server));
  return server;
}

async function freePort(wanted: number): Promise<number> {
  const probe = createServer().listen(wanted, "127.0.0.1");
  await once(probe, "listening");
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), "close");
  return port;
}

/** How to run it, and the folders that it uses when the user does. */
function layoutOf(
  location: string,
  env: Environment,
): { command: string; before: string[]; data: string; extensions: string } {
  const config =
    env.CODE_SERVER_CONFIG || join(env.XDG_CONFIG_HOME || join(userHome(), ".config"), CODE_SERVER, "config.yaml");
  const text = readForeignFile(config)?.text ?? "";
  const setting = (key: string): string | undefined => {
    const value = new RegExp(`^${key}:[ \\t]+(["']?)([^\\s#].*?)\\1(?:[ \\t]+#.*)?\\s*$`, "m").exec(text)?.[2];
    return value && resolve(userHome(), value);
  };
  const data = setting("user-data-dir") ?? join(env.XDG_DATA_HOME || join(userHome(), ".local", "share"), CODE_SERVER);
  // conda's launcher splits its arguments at spaces, takes any `node`, and has a folder of its own for extensions.
  const prefix = dirname(dirname(realPath(location)));
  const [node, share] = [join(prefix, "bin", "node"), join(prefix, "share", CODE_SERVER)];
  if (existsSync(join(prefix, "conda-meta")) && existsSync(share)) {
    return {
      command: node,
      before: [join(share, "out", "node", "entry.js")],
      data,
      extensions: join(share, "extensions"),
    };
  }
  return { command: location, before: [], data, extensions: setting("extensions-dir") ?? join(data, "extensions") };
}
