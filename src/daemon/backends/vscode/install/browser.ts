import { createHash } from "node:crypto";
import { readlink } from "node:fs/promises";
import { setTimeout as sleep } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import type { Environment } from "../../../../common/environment.ts";
import { RigError } from "../../../../common/errors.ts";
import { writeAtomically } from "../../../../common/files.ts";
import { changeOwn, inRigHome } from "../../../../common/home.ts";
import type { Launch } from "../../../ides/family.ts";
import { isRunning, ownProcess, type ProcessInfo } from "../../../system/processes.ts";
import { hasDisplay } from "../../../system/session.ts";
import { CODE_SERVER } from "./editors.ts";

const POLL_MS = 100;
const BROWSERS = [
  ...["google-chrome", "chromium", "chromium-browser", "microsoft-edge", "brave-browser"],
  ...["Google Chrome", "Chromium", "Microsoft Edge", "Brave Browser"].map(
    (name) => `/Applications/${name}.app/Contents/MacOS/${name}`,
  ),
];
const QUIET = [
  ...["--no-first-run", "--no-default-browser-check", "--hide-crash-restore-bubble", "--password-store=basic"],
  ...["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"],
  // Agents use the window while it is covered.
  ...["--disable-background-timer-throttling", "--disable-backgrounding-occluded-windows"],
];

/**
 * Profiles of rig's own, so that the browser's windows show code-server and nothing of the user's. A profile has one
 * process, which takes every further window, so windows that nobody can see need a second one.
 */
const PROFILES = ["browser", "browser-unseen"] as const;
type Profile = (typeof PROFILES)[number];

const profileOption = (profile: Profile): string => `--user-data-dir=${inRigHome(CODE_SERVER, profile)}`;

/** The browser's main process. */
export async function runningBrowser(profile: Profile = "browser"): Promise<ProcessInfo | undefined> {
  const lock = await readlink(inRigHome(CODE_SERVER, profile, "SingletonLock")).catch(() => "");
  const browser = await ownProcess(Number(/-(\d+)$/.exec(lock)?.[1]));
  return browser?.command.join(" ").includes(profileOption(profile)) ? browser : undefined;
}

export async function closeBrowsers(signal: AbortSignal): Promise<void> {
  for (const profile of PROFILES) {
    const browser = await runningBrowser(profile);
    if (!browser) continue;
    process.kill(browser.pid, "SIGTERM");
    while (isRunning(browser)) await sleep(POLL_MS, undefined, { signal });
  }
}

export async function findBrowser(env: Environment): Promise<string> {
  const { default: which } = await import("which");
  for (const name of BROWSERS) {
    const path = await which(name, { path: env.PATH, nothrow: true });
    if (path) return path;
  }
  throw new RigError(
    "missing_dependency",
    "code-server runs extensions only for an open page, and rig found no browser for it.",
    {
      next: "Install Chromium, Chrome, Edge or Brave, or open the folder in code-server yourself.",
    },
  );
}

/** The window starts on a private page that logs in, since a command line is no place for a password. */
export async function openInBrowser(launch: Launch, browser: string, login: string, password: string): Promise<void> {
  const page = inRigHome(CODE_SERVER, `${createHash("sha256").update(launch.path).digest("hex").slice(0, 16)}.html`);
  // The address is percent-encoded and the password is hexadecimal, so neither can end its attribute.
  const html = `<!doctype html><title>code-server</title><body onload="document.forms[0].submit()">
<form method="post" action="${login}"><input type="hidden" name="password" value="${password}"></form>\n`;
  changeOwn(page, () => writeAtomically(page, html));
  const window = [`--app=${pathToFileURL(page).href}`, "--window-size=1280,800"];
  // With `--headless` instead, the browser would refuse a second window.
  const where = hasDisplay(launch.env)
    ? [profileOption("browser")]
    : [profileOption("browser-unseen"), "--ozone-platform=headless"];
  // Chromium refuses to start as root with its sandbox.
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  await launch.start({ command: browser, args: [...where, ...QUIET, ...asRoot, ...window] });
}
