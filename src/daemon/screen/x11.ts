import type { Environment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";
import type { ControllableWindow } from "../model/window.ts";
import { environmentOf, ownProcess } from "../system/processes.ts";
import { Display, type XWindow } from "./display.ts";
import { Driver } from "./driver.ts";

/** A process that shows an IDE's windows. */
export interface WindowOwner {
  readonly ide: string;
  readonly pid: number;
  /** What a title calls the project that is asked about, and the process's other projects. */
  readonly ours: readonly string[];
  readonly others: readonly string[];
}

/** The display that a process is on. `fallback` serves for Chromium and Electron, which overwrite their environment. */
export async function displayOf(pid: number, fallback: Environment): Promise<Display | undefined> {
  const own = await environmentOf(pid);
  const { DISPLAY, XAUTHORITY } = own.DISPLAY ? own : fallback;
  if (process.platform !== "linux" || !DISPLAY) return undefined;
  const { PATH = "", HOME = "" } = fallback;
  // xdotool reads text in the locale's encoding.
  return new Display({ PATH, HOME, DISPLAY, ...(XAUTHORITY && { XAUTHORITY }), LC_ALL: "C.UTF-8" });
}

/** Its windows, less those whose title shows them to be another project's. */
export async function x11Windows(
  windowOwner: WindowOwner,
  env: Environment,
  advice: string,
): Promise<ControllableWindow[]> {
  // A sandboxed IDE reports a pid from its own namespace, which other sandboxes' windows carry too.
  if (!(await ownProcess(windowOwner.pid))) return [];
  const display = await displayOf(windowOwner.pid, env);
  if (!display) throw noX11(env, advice);
  const [windows, focused] = await Promise.all([
    display.windowsOf(windowOwner.pid),
    display.focus().then((id) => display.topLevelOf(id)),
  ]);
  if (windows.length === 0 && env.WAYLAND_DISPLAY) throw noX11(env, advice);
  const isOf = (names: readonly string[], window: XWindow): boolean =>
    names.some((name) => isNamedIn(mainWindowOf(window, windows).title, name));
  const { ide, ours, others } = windowOwner;
  const shown = windows.filter((window) => isOf(ours, window) || !isOf(others, window));
  const listed = shown.map(({ id }) => id);
  return shown.map((window) => {
    const { id, title, kind, bounds } = window;
    const isUnsure = isOf(others, window) || (!isOf(ours, window) && others.length > 0);
    return {
      window: {
        window_id: String(id),
        title,
        ide,
        kind,
        focused: id === focused?.id,
        bounds,
        ...(isUnsure && { project_unsure: true }),
      },
      capture: () => display.capture(id),
      input: (_sequence, steps, { signal }) => new Driver(display, window, listed, signal).play(steps),
    };
  });
}

function mainWindowOf(window: XWindow, all: readonly XWindow[]): XWindow {
  const rest = all.filter((other) => other !== window);
  const owner = rest.find(({ id }) => id === window.owner);
  return owner ? mainWindowOf(owner, rest) : window;
}

/** VS Code writes `file - shop - Product`, and JetBrains IDEs `shop [~/shop] – file`. */
export function isNamedIn(title: string, name: string): boolean {
  const parts = (text: string): string => `\n${text.replace(/ [-–—] | \[/g, "\n")}\n`;
  return parts(title).includes(parts(name));
}

function noX11(env: Environment, next: string): RigError {
  const cause =
    process.platform === "darwin"
      ? "rig cannot see windows on macOS by itself"
      : env.WAYLAND_DISPLAY
        ? "The IDE shows no X11 window, and rig cannot see Wayland's own"
        : "There is no X11 display (DISPLAY is not set)";
  return new RigError("unsupported", `${cause}.`, { next });
}
