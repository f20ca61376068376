import type { Environment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";
import type { Bounds } from "../model/window.ts";
import { outputOrThrow, runProgram } from "./programs.ts";

/** Toolkits keep tiny windows for focus and the clipboard. */
const MIN_SIZE = 16;
/** X's word for no window, and for a focus that follows the pointer. */
const NO_WINDOW = 1;

/** A top-level window, as its client made it: without the window manager's frame. */
export interface XWindow {
  readonly id: number;
  readonly pid: number;
  readonly title: string;
  readonly bounds: Bounds;
  /** The window that it is a dialog of. */
  readonly owner?: number;
  readonly kind: "main" | "dialog" | "popup";
}

/** One X11 display. */
export class Display {
  constructor(readonly env: Environment) {}

  /** The windows that a process shows now. */
  async windowsOf(pid: number): Promise<XWindow[]> {
    const { stdout, failure } = await runProgram("xdotool", ["search", "--onlyvisible", "--pid", pid], this.env);
    // It also fails when it finds nothing.
    if (failure?.includes("Can't open display")) {
      throw new RigError("unsupported", `rig cannot open the X11 display ${this.env.DISPLAY}.`, {
        next: "Start the agent from the desktop's session, with its DISPLAY and XAUTHORITY.",
      });
    }
    const ids = stdout.toString().match(/\d+/g) ?? [];
    const windows = await Promise.all(ids.map((id) => this.describe(Number(id))));
    return windows.filter((window): window is XWindow => window?.pid === pid);
  }

  /** Undefined for a window that has gone, or that is not a client's top-level one. */
  async describe(id: number): Promise<XWindow | undefined> {
    const [properties, stats, title] = await Promise.all([
      this.ask("xprop", "-id", id, "_NET_WM_PID", "WM_TRANSIENT_FOR", "_NET_WM_WINDOW_TYPE"),
      this.ask("xwininfo", "-id", id),
      this.ask("xdotool", "getwindowname", id),
    ]);
    // The title comes first in the statistics, and can say anything.
    const stat = (label: string): string | undefined => stats.split(`\n  ${label}: `).at(-1)?.match(/\S+/)?.[0];
    const [x, y, width, height] = ["Absolute upper-left X", "Absolute upper-left Y", "Width", "Height"].map((label) =>
      Number(stat(label)),
    ) as [number, number, number, number];
    const pid = Number(/^_NET_WM_PID\(CARDINAL\) = (\d+)/m.exec(properties)?.[1]);
    if (!(pid > 0 && width >= MIN_SIZE && height >= MIN_SIZE)) return undefined;
    const owner = Number(/^WM_TRANSIENT_FOR\(WINDOW\): window id # (\w+)/m.exec(properties)?.[1]) || undefined;
    const isDialog = owner !== undefined || properties.includes("_NET_WM_WINDOW_TYPE_DIALOG");
    const kind = stat("Override Redirect State") === "yes" ? "popup" : isDialog ? "dialog" : "main";
    return { id, pid, title: title.replace(/\n$/, ""), bounds: { x, y, width, height }, owner, kind };
  }

  /** The window that gets keys, which may lie inside a top-level one. */
  async focus(): Promise<number> {
    return Number(await this.ask("xdotool", "getwindowfocus", "-f"));
  }

  async topLevelOf(inner: number): Promise<XWindow | undefined> {
    for await (const id of this.selfAndParents(inner)) {
      const window = await this.describe(id);
      if (window) return window;
    }
    return undefined;
  }

  /** The window of this process that is `outer`, or has it as the frame that the window manager put around it. */
  async framedBy(outer: number, pid: number): Promise<XWindow | undefined> {
    for (const window of await this.windowsOf(pid)) {
      const line: number[] = [];
      for await (const id of this.selfAndParents(window.id)) line.push(id);
      // The last is the whole screen.
      if (line.slice(0, -1).includes(outer)) return window;
    }
    return undefined;
  }

  /** Moves the pointer, and gives the window, or the frame, that is then under it. */
  async pointAt(x: number, y: number): Promise<{ x: number; y: number; window: number }> {
    const location = await this.xdotool("mousemove", x, y, "getmouselocation");
    const field = (name: string): number => Number(new RegExp(`\\b${name}:(\\d+)`).exec(location)?.[1]);
    return { x: field("x"), y: field("y"), window: field("window") };
  }

  /** Asks for a window to be in front and focused. It takes a moment, and a window manager may refuse. */
  async activate(id: number): Promise<void> {
    const { failure } = await runProgram("xdotool", ["windowactivate", id], this.env);
    // There is no window manager to ask.
    if (failure) await this.xdotool("windowraise", id, "windowfocus", id);
  }

  async capture(id: number): Promise<Buffer> {
    const ran = await runProgram(
      "import",
      ["-silent", "-window", `0x${id.toString(16)}`, "+repage", "png24:-"],
      this.env,
      // It would then freeze the display until the user clicks on a window, and take that one.
      { fatal: "no window with specified ID" },
    );
    return outputOrThrow(ran, "The screenshot");
  }

  async xdotool(...args: (string | number)[]): Promise<string> {
    return outputOrThrow(await runProgram("xdotool", args, this.env), "xdotool").toString();
  }

  /** Presses a key, and returns its release. The release waits on a pipe, so it also comes if the daemon is killed. */
  async hold(key: string): Promise<() => Promise<unknown>> {
    const { execa } = await import("execa");
    const releaser = execa("xdotool", ["exec", "--sync", "--args", "1", "cat", "keyup", key], {
      env: this.env,
      extendEnv: false,
      cwd: "/",
      detached: true,
      reject: false,
    });
    const release = (): Promise<unknown> => {
      releaser.stdin.end();
      return releaser;
    };
    await this.xdotool("keydown", key).catch(async (error) => {
      await release();
      throw error;
    });
    return release;
  }

  private async *selfAndParents(start: number): AsyncGenerator<number> {
    for (let id = start; id > NO_WINDOW; ) {
      yield id;
      const family = await this.ask("xwininfo", "-id", id, "-children");
      id = Number(/^ {2}Parent window id: (\w+)/m.exec(family)?.[1]);
    }
  }

  /** Empty if the window has gone. */
  private async ask(program: "xprop" | "xwininfo" | "xdotool", ...args: (string | number)[]): Promise<string> {
    return (await runProgram(program, args, this.env)).stdout.toString();
  }
}
