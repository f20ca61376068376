import { randomUUID } from "node:crypto";
import { readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { messageOf, RigError } from "../../common/errors.ts";
import { writeAtomically } from "../../common/files.ts";
import { inRigHome } from "../../common/home.ts";
import { sizeOf } from "../../common/lines.ts";
import { errorResult, type ToolResult, textOf, textResult, withNote } from "../../common/results.ts";
import { isErrorReply, parsed, RawJson, type Reply } from "../model/reply.ts";

const KEEP_FILES_MS = 24 * 3600_000;
const KEEP_FILES_BYTES = 1024 ** 3;

/** Changes a result only where some client would otherwise fail on it or lose part of it. */
export function tidy(reply: Reply, notes: readonly string[]): Reply {
  if (notes.length === 0 && reply instanceof RawJson && isTidy(reply)) return reply;
  let result = parsed<ToolResult>(reply);
  if (!Array.isArray(result.content)) result = { ...result, content: [] };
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

/** The result as one line of JSON. One over `maxBytes` goes to a file, and the result names that. */
export function encodeReply(reply: Reply, maxBytes: number, instead = moveToFile): string | Buffer[] {
  const json = reply instanceof RawJson ? reply.parts : JSON.stringify(reply);
  const size = typeof json === "string" ? Buffer.byteLength(json) : sizeOf(json);
  return size <= maxBytes ? json : JSON.stringify(instead(reply, size));
}

export function tooLarge(_reply: Reply, size: number): ToolResult {
  const message = `The result has ${size} bytes, too many to send.`;
  return errorResult(new RigError("limit_exceeded", message, { ran: "yes", next: "Ask for less at once." }));
}

function moveToFile(reply: Reply, size: number): ToolResult {
  const folder = inRigHome("results");
  try {
    const result = parsed<ToolResult>(reply);
    const onlyText = result.structuredContent === undefined && result.content.every(({ type }) => type === "text");
    const file = join(folder, `${randomUUID()}.${onlyText ? "txt" : "json"}`);
    writeAtomically(file, onlyText ? textOf(result) : JSON.stringify(result));
    removeOldFiles(folder);
    const notice = `The result has ${size} bytes, too many to send. All of it is in the file ${file}`;
    return result.isError ? { ...textResult(`The tool failed. ${notice}`), isError: true } : textResult(notice);
  } catch (error) {
    const message = `The result is too large to send, and could not be saved: ${messageOf(error)}.`;
    return errorResult(new RigError("limit_exceeded", message, { ran: "yes", next: "Ask for less at once." }));
  }
}

function removeOldFiles(folder: string): void {
  const files = readdirSync(folder).map((name) => ({ path: join(folder, name), stats: statSync(join(folder, name)) }));
  let kept = 0;
  for (const { path, stats } of files.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs)) {
    kept += stats.size;
    if (kept > KEEP_FILES_BYTES || Date.now() - stats.mtimeMs > KEEP_FILES_MS) rmSync(path, { force: true });
  }
}
