import type { CallToolResult } from "@modelcontextprotocol/sdk/types.js";
import type { RigError } from "./errors.ts";

export type ToolResult = CallToolResult;

export function textResult(text: string): ToolResult {
  return { content: [{ type: "text", text }] };
}

export function errorResult(error: RigError): ToolResult {
  return { ...textResult(error.text), isError: true };
}

/** All text items of a result, one per line. */
export function textOf(result: ToolResult): string {
  return (result.content ?? []).flatMap((item) => (item.type === "text" ? [item.text] : [])).join("\n");
}

/** Adds rig's own words. The structure goes, because two clients hide all text that comes beside one. */
export function withNote(result: ToolResult, note: string, place: "first" | "last" = "last"): ToolResult {
  const { structuredContent, ...rest } = result;
  const content = [...(result.content ?? [])];
  if (structuredContent !== undefined && textOf(result) === "") {
    content.push({ type: "text", text: JSON.stringify(structuredContent) });
  }
  content.splice(place === "first" ? 0 : content.length, 0, { type: "text", text: note });
  return { ...rest, content };
}
