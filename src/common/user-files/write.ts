import { mkdirSync, readlinkSync, rmdirSync } from "node:fs";
import { dirname, resolve } from "node:path";
import { messageOf, RigError } from "../errors.ts";
import { realPath } from "../paths.ts";
import { Staging } from "./staging.ts";

/** A user's text file before and after. Undefined is a file that does not exist. */
export interface TextChange {
  readonly file: string;
  readonly before: string | undefined;
  readonly after: string | undefined;
}

/** Changes one file of settings, or throws `conflict` if it is no longer `before`. A new one is private. */
export function writeUserFile({ file, before, after }: TextChange): void {
  const target = linkTarget(file);
  const [expected, next] = [before, after].map((text) => (text === undefined ? undefined : Buffer.from(text)));
  const staging = new Staging();
  let written = false;
  writing(file, () => {
    if (next) mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
    try {
      written = staging.replace(target, expected, next, { mode: 0o600 });
      for (const draft of staging.drafts) staging.carryOver(draft);
    } finally {
      staging.remove();
    }
  });
  const [rescued] = staging.rescued;
  if (written && !rescued) return;
  throw new RigError("conflict", `${file} changed while rig was about to edit it.`, {
    next: rescued ? `Compare it with ${rescued.copy}, which holds that change.` : "Try again.",
    ran: rescued ? "unknown" : "no",
  });
}

/** Turns a failure to change a file into an error that names it. */
export function writing(file: string, action: () => void): void {
  try {
    action();
  } catch (cause) {
    throw new RigError("invalid_file", `${file} could not be written: ${messageOf(cause)}.`, {
      next: "It is unchanged. Check its permissions and the free space on its disk.",
      cause,
    });
  }
}

/** Follows a link even if its target does not exist yet, so that the link stays a link. */
export function linkTarget(file: string): string {
  const real = realPath(file);
  try {
    return realPath(resolve(dirname(real), readlinkSync(real)));
  } catch {
    // It is no link. Any other fault shows, with its cause, when the file is written.
    return real;
  }
}

export function removeEmpty(folders: readonly string[]): void {
  for (const folder of folders.toSorted((a, b) => b.length - a.length)) {
    try {
      rmdirSync(folder);
    } catch {
      // Somebody has put something in it, or removed it.
    }
  }
}
