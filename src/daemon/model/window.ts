import type { Step } from "../screen/sequence.ts";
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

/** A window, with the means to see and drive it. */
export interface Reachable {
  readonly window: IdeWindow;
  /** A PNG. */
  capture(context: RequestContext): Promise<Buffer>;
  /** Takes the sequence both as written and as parsed. */
  input(sequence: string, steps: readonly Step[], context: RequestContext): Promise<void>;
}
