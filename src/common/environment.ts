export type Environment = Record<string, string>;

/** What any program needs to run as this user. None of it is secret. */
const BASIC =
  /^(HOME|PATH|USER|LOGNAME|SHELL|LANG|LC_[A-Z]+|TZ|RIG_HOME|XDG_(CONFIG|DATA|CACHE|STATE)_HOME|NODE_EXTRA_CA_CERTS|SSL_CERT_(FILE|DIR))$/;

/** What ties a program to the user's desktop and login. It changes while a daemon lives, so callers send it. */
const SESSION =
  /^(PATH|DISPLAY|WAYLAND_DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|XDG_SESSION_TYPE|XDG_CURRENT_DESKTOP|DBUS_SESSION_BUS_ADDRESS|SSH_AUTH_SOCK)$/;

export const basicEnvironment = (source: NodeJS.ProcessEnv = process.env): Environment => pick(source, BASIC);
export const sessionEnvironment = (source: NodeJS.ProcessEnv = process.env): Environment => pick(source, SESSION);

function pick(source: NodeJS.ProcessEnv, names: RegExp): Environment {
  const picked: Environment = {};
  for (const name of Object.keys(source)) {
    const value = names.test(name) ? source[name] : undefined;
    if (typeof value === "string") picked[name] = value;
  }
  return picked;
}
