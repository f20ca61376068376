import { sessionEnvironment } from "../common/environment.ts";
import { messageOf } from "../common/errors.ts";
import { currentFolder } from "../common/paths.ts";
import { VERSION } from "../common/version.ts";
import type { Hello } from "../common/wire/shim-protocol.ts";
import { DEFAULT_ENDPOINT_VARIABLE } from "../common/wire/shim-protocol.ts";
import { routeTo } from "./connect.ts";
import { listen } from "./listen.ts";
import { type Options, parseOptions, USAGE } from "./options.ts";
import { Relay } from "./relay.ts";

/** After end of input, answers still due get this long; clients send SIGTERM after 2 s. */
const LAST_ANSWERS_MS = 1500;

function serve({ socket, ...options }: Options): void {
  const hello: Hello = {
    ...options,
    version: VERSION,
    keepsCalls: true,
    agentId: Math.random().toString(36).slice(2, 10),
    pid: process.ppid,
    cwd: currentFolder(),
    env: sessionEnvironment(),
    defaultEndpoint: process.env[DEFAULT_ENDPOINT_VARIABLE] || undefined,
  };
  const { stdin, stdout } = process;
  const relay = new Relay(stdin, stdout, hello, routeTo(socket));
  const exit = (): never => process.exit(0);
  stdout.on("error", exit);
  stdin.on("error", exit).on("end", () => {
    setTimeout(exit, LAST_ANSWERS_MS);
    relay.onceIdle(() => stdout.write("", exit));
  });
}

try {
  const options = parseOptions(process.argv.slice(2));
  if (options === "help") process.stdout.write(USAGE);
  else if (options === "version") process.stdout.write(`${VERSION}\n`);
  else if (options.listen) listen(options.listen);
  else serve(options);
} catch (error) {
  process.stderr.write(`rig-mcp: ${messageOf(error)}\nRun \`rig-mcp --help\` for its options.\n`);
  process.exitCode = 2;
}
