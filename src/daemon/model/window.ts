import type { RequestContext } from "./backend.ts";

export interface Bounds {
  readonly x: number;
  readonly y: number;
  readonly width: number;
  readonly height: number;
}

/** As agents see it. */
export interface IdeWindow {
  readonly window_id: string;
  readonly title: string;
  readonly ide: string;
  readonly kind: "main" | "dialog" | "popup";
  readonly focused: boolean;
  /** On the screen. */
  readonly bounds?: Bounds;
  /** Set if the window may belong to another of that IDE's projects. */
  readonly project_unsure?: true;
}

/** Keys are X keysyms, and buttons are X's numbers. */
export type InputStep =
  | { kind: "delay"; ms: number }
  | { kind: "stick"; key: string }
  | { kind: "press"; modifiers: string[]; key: string }
  | { kind: "type"; text: string }
  | { kind: "click"; modifiers: string[]; button: number; origin: "screenshot" | "screen"; x: number; y: number };

/** A window, with the means to see and drive it. */
export interface ControllableWindow {
  readonly window: IdeWindow;
  /** A PNG. */
  capture(context: RequestContext): Promise<Buffer>;
  /** Takes the sequence both as written and as parsed. */
  input(sequence: string, steps: readonly InputStep[], context: RequestContext): Promise<void>;
}
