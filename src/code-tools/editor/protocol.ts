import type { Answer, Params, Question } from "../provider.ts";

// How the daemon puts the code tools' questions to rig's extension in an editor.

export const CODE_METHOD = {
  /** Takes `{changedAt}`, when the project's files last changed in epoch milliseconds, and answers with `SyncReply`. */
  sync: "rig/sync",
  /** Takes `AskRequest`, and answers with `AskReply`. */
  ask: "rig/ask",
  /** Answers at once with `{files}`: those that have unsaved changes. */
  unsaved: "rig/unsaved",
} as const;

export type SyncReply = {
  /** Whether the editor has caught up with the disk. */
  fresh: boolean;
  /** The text of each file that has unsaved changes. */
  unsaved: Record<string, string>;
};

/** An editor could check other texts only by changing its buffers. */
export type EditorQuestion = Exclude<Question, "diagnosticsWith">;

export type AskRequest = {
  question: EditorQuestion;
  params: Params<Question>;
  /** The files that spell the name which is asked about, and so must be loaded. */
  related: string[];
};

/** With neither, the editor declines. */
export type AskReply = { answer?: Answer<unknown>; refusal?: { message: string; next: string } };
