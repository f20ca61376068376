import { isUtf8 } from "node:buffer";
import { isDeepStrictEqual } from "node:util";
import { TextDocument } from "vscode-languageserver-textdocument";
import { isLink, statOf } from "../../common/disk.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import { isInside, realPath } from "../../common/paths.ts";
import { sameContent } from "../../common/user-files/content.ts";
import { encodeLike, encodingOf } from "../encodings.ts";
import type { Inquiry } from "../inquiry.ts";
import type { FileChange, TextEdit } from "../provider.ts";
import { decode, SourceText } from "../text.ts";
import { eachPaced } from "../tree/pace.ts";
import type { Rewrite } from "../writing/plan.ts";

const BARE_LF = /(?<!\r)\n/;

/** Works out every file's new bytes, and refuses what cannot be written safely. Touches nothing. */
export async function planChanges(inquiry: Inquiry, changes: readonly FileChange[]): Promise<Rewrite[]> {
  const rewrites = new Map<string, Rewrite>();
  const rewriteOf = (given: string): Rewrite => {
    const file = writablePath(inquiry, given);
    const rewrite = rewrites.get(file) ?? unchanged(inquiry, file);
    rewrites.set(file, rewrite);
    return rewrite;
  };
  // A server that reached one file by two paths sends its edits twice.
  const done = new Map<Rewrite, FileChange[]>();
  await eachPaced(changes, (change) => {
    const rewrite = rewriteOf(change.file);
    const earlier = done.get(rewrite) ?? [];
    if (earlier.some((each) => isDeepStrictEqual({ ...each, file: change.file }, change))) return;
    done.set(rewrite, [...earlier, change]);
    const label = inquiry.label(rewrite.file);
    if (change.kind === "create") rewrite.after ??= Buffer.alloc(0);
    else if (!rewrite.after) throw conflict(`${label} no longer exists.`);
    else if (change.kind === "edit") rewrite.after = edited(label, rewrite.after, change.edits);
    else {
      if (isLink(change.file)) throw unsupported(`the link ${inquiry.label(change.file)}`);
      if (change.kind === "move") {
        const destination = rewriteOf(change.to);
        if (destination.after)
          throw conflict(`${label} would be moved onto ${inquiry.label(destination.file)}, which exists.`);
        Object.assign(destination, { after: rewrite.after, origin: rewrite.origin ?? rewrite });
      }
      rewrite.after = undefined;
    }
  });
  return [...rewrites.values()].filter(({ before, after }) => !sameContent(before, after));
}

export function conflict(message: string): RigError {
  return new RigError("conflict", `${message} Nothing was changed.`, { next: "Look at the file, then call again." });
}

export function writablePath(inquiry: Inquiry, given: string): string {
  const { root, tree } = inquiry.workspace;
  const file = given.startsWith("/") ? realPath(given) : given;
  const leftOut = tree.leftOutAround(file);
  const dangling = isLink(file);
  if (isInside(file, root) && !leftOut && !dangling && !file.slice(root.length).includes("/.git/")) return file;
  const where = leftOut
    ? `in ${inquiry.label(leftOut)}, which is ignored or not the project's own code`
    : "outside the project";
  throw new RigError(
    "outside_project",
    `The edit would change ${inquiry.label(file)}, ${where}. Nothing was changed.`,
    {
      next: "Make this change by hand.",
    },
  );
}

/** For an edit that an IDE writes, in whichever encoding it guesses. */
export function checkUtf8(label: string, bytes: Buffer): void {
  if (encodingOf(bytes).name !== "utf-8" || !isUtf8(bytes))
    throw unencodable(`${label} is not valid UTF-8, so an edit could damage it.`);
}

function unencodable(message: string): RigError {
  return new RigError("invalid_file", `${message} Nothing was changed.`, {
    next: "Convert the file to UTF-8, or make this change by hand.",
  });
}

function unchanged(inquiry: Inquiry, file: string): Rewrite {
  const [stats, before] = [statOf(file), inquiry.workspace.tree.read(file)];
  if (stats && !before) throw unsupported(`${inquiry.label(file)}, which is a folder, unreadable or too large`);
  return { file, before, after: before };
}

function unsupported(what: string): RigError {
  return new RigError("unsupported", `The edit would move or change ${what}. Nothing was changed.`, {
    next: "Make this change by hand.",
  });
}

function edited(label: string, bytes: Buffer, edits: readonly TextEdit[]): Buffer {
  const { text, document } = new SourceText(decode(bytes));
  const end = text[text.indexOf("\n") - 1] === "\r" ? "\r\n" : "\n";
  const withEnds = (part: string): string => part.replace(/\r?\n/g, end);
  const fitted = edits.map(({ range, newText }) => ({ range, newText: withEnds(newText) }));
  let result: string;
  try {
    result = TextDocument.applyEdits(document, fitted);
  } catch (cause) {
    throw conflict(`The edits for ${label} do not fit together: ${messageOf(cause)}.`);
  }
  // A formatter may take the carriage returns out with edits of their own.
  const hasOtherEnd = end === "\n" ? (whole: string) => whole.includes("\r\n") : (whole: string) => BARE_LF.test(whole);
  if (text.includes("\n") && !hasOtherEnd(text) && hasOtherEnd(result)) result = withEnds(result);
  const encoded = encodeLike(bytes, result);
  if (encoded) return encoded;
  const { name } = encodingOf(bytes);
  throw unencodable(
    name === "utf-8"
      ? `${label} is not valid UTF-8 and names no other encoding, so only its ASCII can be edited.`
      : `${label} is in ${name}, in which the edited text cannot be written without loss.`,
  );
}
