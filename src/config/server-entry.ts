import { isObject } from "../common/json.ts";

// A server's entry in an MCP client's settings.

/** The command and its arguments, whether the client keeps them in one list or apart. Empty for a URL. */
export function launchWords(entry: unknown): string[] {
  return isObject(entry) ? [entry.command, entry.args].flat().filter((word) => typeof word === "string") : [];
}

export function isShim(word: string): boolean {
  return /(^|\/)rig-mcp(\.cjs)?$/.test(word);
}
