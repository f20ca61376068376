import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { messageOf, resultTooLarge, toRigError } from "../../common/errors.ts";
import { inRigHome } from "../../common/home.ts";
import { errorResult, type ToolResult, textOf, textResult, withNote } from "../../common/results.ts";
import { sizeOf } from "../../common/wire/lines.ts";
import { isErrorReply, RawJson, type Reply } from "../model/reply.ts";
import { resultRewrite, resultTask } from "../model/result-task.ts";

const KEEP_FILES_MS = 24 * 3600_000;
const KEEP_FILES_BYTES = 1024 ** 3;

/** Changes a result only where some client would otherwise fail on it or lose part of it. */
export async function tidy(reply: Reply, notes: readonly string[]): Promise<Reply> {
  if (!(reply instanceof RawJson)) return tidied(reply, notes);
  return notes.length === 0 && isTidy(reply) ? reply : tidyRaw(reply, notes);
}

const tidyRaw = resultRewrite("tidy", "light", tidied);

function tidied(given: ToolResult, notes: readonly string[]): ToolResult {
  let result = Array.isArray(given.content) ? given : { ...given, content: [] };
  const { structuredContent, ...plain } = result;
  if (structuredContent != null && result.content.length === 0) {
    plain.content = textResult(JSON.stringify(structuredContent)).content;
  }
  if (structuredContent !== undefined) {
    result = result.isError || structuredContent === null ? plain : { ...plain, structuredContent };
  }
  return notes.length > 0 ? withNote(result, notes.join("\n")) : result;
}

function isTidy(reply: RawJson): boolean {
  const hasContent = /^\[\s*\{/.test(reply.heads.get("content") ?? "");
  const structure = reply.heads.get("structuredContent");
  return hasContent && (structure === undefined || (structure !== "null" && !isErrorReply(reply)));
}

export const failureResult = (error: unknown): ToolResult => errorResult(toRigError(error));

type Json = string | Buffer[];

/**
 * The result as one line of JSON. One over `maxBytes` goes to a file, and the result names that. Only that case
 * gives a promise, which never rejects.
 */
export function encodeReply(reply: Reply, maxBytes: number, instead = moveToFile): Json | Promise<Json> {
  const json = reply instanceof RawJson ? reply.parts : JSON.stringify(reply);
  const size = typeof json === "string" ? Buffer.byteLength(json) : sizeOf(json);
  return size <= maxBytes ? json : instead(reply, size).catch(failureResult).then(JSON.stringify);
}

export async function tooLarge(_reply: Reply, size: number): Promise<ToolResult> {
  return errorResult(resultTooLarge(`The result has ${size} bytes, too many to send.`));
}

const moveToFile = resultTask("moveToFile", "heavy", (result, size: number): ToolResult => {
  const folder = inRigHome("results");
  const onlyText = result.structuredContent === undefined && result.content.every((item) => item?.type === "text");
  const file = join(folder, `${randomUUID()}.${onlyText ? "txt" : "json"}`);
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    writeWhole(file, onlyText ? textOf(result) : JSON.stringify(result));
    removeOldFiles(folder);
  } catch (error) {
    return errorResult(resultTooLarge(`The result is too large to send, and could not be saved: ${messageOf(error)}.`));
  }
  const notice = `The result has ${size} bytes, too many to send. All of it is in the file ${file}`;
  return result.isError ? { ...textResult(`The tool failed. ${notice}`), isError: true } : textResult(notice);
});

/** Nobody learns the name before the file is whole, so it needs no draft. */
function writeWhole(file: string, text: string): void {
  try {
    writeFileSync(file, text, { mode: 0o600 });
  } catch (error) {
    rmSync(file, { force: true });
    throw error;
  }
}

function removeOldFiles(folder: string): void {
  const files = readdirSync(folder).flatMap((name) => {
    // Another thread may be at the same work.
    const stats = statSync(join(folder, name), { throwIfNoEntry: false });
    return stats ? { path: join(folder, name), stats } : [];
  });
  let kept = 0;
  for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    kept += stats.size;
    if (kept > KEEP_FILES_BYTES || Date.now() - stats.mtimeMs > KEEP_FILES_MS) rmSync(path, { force: true });
  }
}
