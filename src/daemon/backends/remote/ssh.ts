import type { Environment } from "../../../common/environment.ts";
import type { RemoteSettings } from "../../../config/sections/remotes.ts";
import type { CommandTarget } from "../../link/child.ts";

/**
 * What a link needs whatever the user's config says: no prompt, since nobody could answer it; no ports held;
 * and not to be the master of the user's own sessions, which would end with it. Host checking is left alone.
 */
const SSH_OPTIONS = ["BatchMode=yes", "ClearAllForwardings=yes", "ControlMaster=no", "RemoteCommand=none"];

/** `login` is the user's present PATH and ssh agent, which the daemon's own environment lacks. */
export function commandFor({ ssh, bin, command, args, env }: RemoteSettings, login: Environment): CommandTarget {
  if (command) return { command, args, env: { ...login, ...env } };
  // The remote's shell reads this line. The config's schema admits nothing in `bin` that could leave the quotes.
  const remoteCommand = `${bin ? `env PATH='${bin}':"$PATH" ` : ""}rig-mcp --link`;
  const options = SSH_OPTIONS.flatMap((option) => ["-o", option]);
  return { command: "ssh", args: ["-T", ...options, "--", ssh as string, remoteCommand], env: { ...login, ...env } };
}

export interface Failure {
  /** Both are whole sentences. */
  readonly cause: string;
  readonly mend: string;
  /** Only the user can mend it. Trying again soon would be useless, and servers ban those who keep failing to log in. */
  readonly lasting?: boolean;
}

const ADD_BIN =
  "Commands run by ssh skip the login profile. Run `dirname $(command -v rig-mcp)` in a terminal there, " +
  "and add the remote with --bin and that folder. If rig is not installed there, run `npm install -g rigd`.";

/** The first that matches the command's output explains it. */
const KNOWN_FAULTS: readonly [symptom: RegExp, cause: string, mend: (destination: string) => string][] = [
  [
    /HOST IDENTIFICATION HAS CHANGED|Host key for .* has changed/,
    "Its host key has changed.",
    (destination) => `Find out why before you trust it; \`ssh ${destination}\` shows the details.`,
  ],
  [
    /Host key verification failed/,
    "Its host key is not known.",
    (destination) => `Run \`ssh ${destination}\` once, and compare the fingerprint before you accept it.`,
  ],
  [
    /Permission denied \(|Too many authentication failures/,
    "It refused the login, and rig cannot type a password or passphrase.",
    (destination) => `Run \`ssh-add\`, or \`ssh-copy-id ${destination}\`.`,
  ],
  [
    /env: .?node.?: No such file/,
    "node is not on the PATH there.",
    () => "Run `dirname $(command -v node)` in a terminal there, and put that folder in --bin; join several by colons.",
  ],
  [
    /exited with code 127|rig-mcp.?: (command )?(not found|No such file)|command( not found)?: rig-mcp/,
    "rig-mcp is not on the PATH there.",
    () => ADD_BIN,
  ],
  [/^ssh was not found/, "ssh is not installed here.", () => "Install the OpenSSH client."],
];

/** Says what is wrong with a link, from what its command or its rig said. */
export function diagnose({ ssh }: RemoteSettings, said: string): Failure {
  const known = ssh ? KNOWN_FAULTS.find(([symptom]) => symptom.test(said)) : undefined;
  if (ssh && known) return { cause: known[1], mend: known[2](ssh), lasting: true };
  const check = ssh
    ? `Check that \`ssh ${ssh} rig-mcp --version\` works`
    : "Check that its command runs `rig-mcp --link`";
  return {
    cause: `${said.replace(/\s+/g, " ").replace(/[. ]$/, "")}.`,
    mend: `${check}.`,
  };
}
