import { setTimeout as sleep } from "node:timers/promises";
import { messageOf, RigError } from "../../common/errors.ts";
import type { InputStep } from "../model/window.ts";
import type { Display, XWindow } from "./display.ts";
import { isModifier } from "./keys.ts";
import { SpareKeys } from "./spare-keys.ts";

const FOCUS_WAIT_MS = 3000;
const FOCUS_POLL_MS = 25;
const HOLD_POLL_MS = 100;
const MAX_DIALOG_DEPTH = 8;
/** With Ctrl and Alt, these switch consoles or end the session, whichever window has the focus. */
const SYSTEM_KEYS = /^(F\d+|BackSpace|Delete)$/;

type Click = Extract<InputStep, { kind: "click" }>;

/** Plays one sequence into one window. X sends input to whoever has the focus, so that is checked before each key. */
export class Driver {
  /** Each held key, with its release. */
  private readonly held = new Map<string, () => Promise<unknown>>();
  /** Where the focus was after the last action, and the last place that proved to be ours. */
  private focus: number | undefined;
  private goodFocus: number | undefined;
  private hasActed = false;
  private readonly spareKeys: SpareKeys;

  constructor(
    private readonly display: Display,
    private readonly target: XWindow,
    /** All of the project's windows. */
    private readonly listed: readonly number[],
    private readonly signal: AbortSignal,
  ) {
    this.spareKeys = new SpareKeys(display.env);
  }

  async play(steps: readonly InputStep[]): Promise<void> {
    this.signal.throwIfAborted();
    this.refuseBad(steps);
    await this.takeFocus();
    let done = 0;
    try {
      for (const step of steps) {
        await this.perform(step);
        done++;
      }
    } catch (error) {
      this.signal.throwIfAborted();
      const code = error instanceof RigError ? error.code : "conflict";
      throw new RigError(code, `Input stopped in step ${done + 1} of ${steps.length}: ${messageOf(error)}`, {
        ran: this.hasActed ? "yes" : "no",
        next: "Take a screenshot before you send the rest.",
      });
    } finally {
      const released = [...this.held.values()].map((release) => release());
      await Promise.all(released).finally(() => this.spareKeys.giveBack());
    }
  }

  private refuseBad(steps: readonly InputStep[]): void {
    const held: string[] = [];
    for (const [index, step] of steps.entries()) {
      if (step.kind === "stick") held.push(step.key);
      const down = step.kind === "press" ? [...held, ...step.modifiers, step.key] : held;
      const fault = this.faultOf(step, down);
      if (fault) throw new RigError("invalid_arguments", `Step ${index + 1} ${fault}.`, { next: "Mend the sequence." });
    }
  }

  private faultOf(step: InputStep, down: readonly string[]): string | undefined {
    if (down.includes("ctrl") && down.includes("alt") && down.some((key) => SYSTEM_KEYS.test(key))) {
      return "is a shortcut of the system, not of the IDE";
    }
    if (step.kind === "stick" && !isModifier(step.key)) {
      return "holds a key that is no modifier, which X would repeat into whichever window has the focus";
    }
    const { width, height } = this.target.bounds;
    const isOutside = step.kind === "click" && !onScreen(step, this.target);
    return isOutside ? `clicks outside the window, which is ${width}x${height}` : undefined;
  }

  private async takeFocus(): Promise<void> {
    // A menu takes no focus, and closes if the focus moves.
    if (this.target.kind !== "popup") await this.display.activate(this.target.id);
    const deadline = performance.now() + FOCUS_WAIT_MS;
    while (!(await this.hasFocus())) {
      if (performance.now() > deadline) {
        throw new RigError("conflict", "The window would not take the focus.", {
          next: "Ask the user to bring it to the front.",
        });
      }
      await sleep(FOCUS_POLL_MS, undefined, { signal: this.signal });
    }
  }

  private async perform(step: InputStep): Promise<void> {
    switch (step.kind) {
      case "delay":
        return this.wait(step.ms);
      case "stick":
        await this.beforeAction();
        return this.hold(step.key);
      case "press":
        return this.strike("key", [...this.notHeld(step.modifiers), step.key].join("+"));
      case "type":
        return this.type([...step.text]);
      case "click":
        return this.click(step);
    }
  }

  /** A held key must not stay down for another program. */
  private async wait(ms: number): Promise<void> {
    this.focus = undefined;
    const deadline = performance.now() + ms;
    while (this.held.size > 0 && deadline - performance.now() > HOLD_POLL_MS) {
      await sleep(HOLD_POLL_MS, undefined, { signal: this.signal });
      await this.checkFocus();
    }
    await sleep(Math.max(0, deadline - performance.now()), undefined, { signal: this.signal });
  }

  private async hold(key: string): Promise<void> {
    await this.held.get(key)?.();
    this.held.set(key, await this.display.hold(key));
  }

  /** xdotool would release a held one along with the chord. */
  private notHeld(modifiers: readonly string[]): string[] {
    return modifiers.filter((modifier) => !this.held.has(modifier));
  }

  /** xdotool also presses and releases Shift by itself, for a character that needs it. */
  private async strike(...command: (string | number)[]): Promise<void> {
    await this.act(...command);
    if (this.held.has("shift")) await this.hold("shift");
  }

  private async type(characters: readonly string[]): Promise<void> {
    const unusual = characters.filter((character) => character > "~");
    for (const character of characters) {
      if (character <= "~") {
        await this.strike("type", "--args", 1, "--", character);
        continue;
      }
      const keycode = await this.spareKeys.keycodeOf(unusual);
      unusual.shift();
      // That may have taken a while.
      this.focus = undefined;
      await this.act("key", keycode);
    }
  }

  private async click(step: Click): Promise<void> {
    await this.checkFocus();
    const window = await this.display.describe(this.target.id);
    const point = window && onScreen(step, window);
    if (!point) throw new Error("the window has closed or shrunk.");
    const { x, y, window: under } = await this.display.pointAt(point.x, point.y);
    if (x !== point.x || y !== point.y) throw new Error("that point is off the screen.");
    const top = (await this.display.topLevelOf(under)) ?? (await this.display.framedBy(under, this.target.pid));
    const isMenu = top?.kind === "popup" && top.pid === this.target.pid;
    if (!isMenu && !(await this.isOurs(top))) throw new Error("another window covers that point.");
    const chord = this.notHeld(step.modifiers).join("+");
    const keys = (command: string): string[] => (chord ? [command, chord] : []);
    await this.act(...keys("keydown"), "mousemove", x, y, "click", "--delay", 0, step.button, ...keys("keyup"));
  }

  /** One run of xdotool releases all that it presses, and also tells where the focus then is. */
  private async act(...command: (string | number)[]): Promise<void> {
    await this.beforeAction();
    this.focus = Number(await this.display.xdotool(...command, "getwindowfocus", "-f"));
  }

  private async beforeAction(): Promise<void> {
    await this.checkFocus();
    this.hasActed = true;
  }

  private async checkFocus(): Promise<void> {
    this.signal.throwIfAborted();
    if (!(await this.hasFocus())) throw new Error("the window lost the focus.");
  }

  private async hasFocus(): Promise<boolean> {
    const focus = this.focus ?? (await this.display.focus());
    this.focus = undefined;
    if (focus === this.goodFocus) return true;
    if (!(await this.isOurs(await this.display.topLevelOf(focus)))) return false;
    this.goodFocus = focus;
    return true;
  }

  /** The target, or a dialog that it has opened. A menu's keys go through the window that it came from. */
  private async isOurs(start: XWindow | undefined): Promise<boolean> {
    let window = start;
    for (let depth = 0; window?.pid === this.target.pid && depth < MAX_DIALOG_DEPTH; depth++) {
      if (window.id === this.target.id) return true;
      const origins = this.target.owner ? [this.target.owner] : this.listed;
      if (this.target.kind === "popup" && origins.includes(window.id)) return true;
      window = window.owner ? await this.display.describe(window.owner) : undefined;
    }
    return false;
  }
}

/** Undefined for a point outside the window. */
function onScreen({ origin, x, y }: Click, { bounds }: XWindow): { x: number; y: number } | undefined {
  const [left, top] = origin === "screen" ? [x - bounds.x, y - bounds.y] : [x, y];
  const isInside = left >= 0 && top >= 0 && left < bounds.width && top < bounds.height;
  return isInside ? { x: bounds.x + left, y: bounds.y + top } : undefined;
}
