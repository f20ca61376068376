import { type FSWatcher, watch } from "node:fs";
import { dirname } from "node:path";
import type { Dispose } from "../../common/async.ts";
import { configFile, rigHome } from "../../common/home.ts";
import { realPath } from "../../common/paths.ts";

/** Editors empty a file before they fill it, and an empty config is a valid one. */
const SETTLE_MS = 50;
/** Watchers lose events, and fail at the system's limit. */
const BACKSTOP_MS = 30_000;

/** Calls `check` when config.json or a socket may have changed. The config may be a link into another folder. */
export function watchHome(check: () => void): Dispose {
  const watchers = new Map<string, FSWatcher>();
  let settle: NodeJS.Timeout | undefined;
  const look = (): void => {
    follow();
    check();
  };
  const stirred = (): void => {
    clearTimeout(settle);
    settle = setTimeout(look, SETTLE_MS);
  };
  const follow = (): void => {
    for (const folder of [realPath(rigHome()), dirname(realPath(configFile()))]) {
      try {
        if (!watchers.has(folder)) watchers.set(folder, watch(folder, stirred).on("error", stirred));
      } catch {
        // The backstop covers it.
      }
    }
  };
  follow();
  const backstop = setInterval(look, BACKSTOP_MS);
  return () => {
    clearInterval(backstop);
    clearTimeout(settle);
    for (const watcher of watchers.values()) watcher.close();
  };
}
