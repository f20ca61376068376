import type { JsonObject } from "../json.ts";
import { visible } from "../visible.ts";

/** The names that tools give to the text which they run. */
const CODE_KEYS = ["code", "script", "command", "expression", "sequence"];

/** A call's arguments, arranged for a person to read. Together the parts hold all of them. */
export interface Script {
  readonly reason?: string;
  /** The argument that holds `code`. Both are absent for a tool that runs no text. */
  readonly codeKey?: string;
  readonly code?: string;
  readonly others: JsonObject;
}

export function scriptOf(input: JsonObject): Script {
  const codeKey = CODE_KEYS.find((key) => typeof input[key] === "string");
  const reason = typeof input.reason === "string" ? input.reason : undefined;
  const isOther = (key: string): boolean => key !== codeKey && (key !== "reason" || reason === undefined);
  const others = Object.fromEntries(Object.entries(input).filter(([key]) => isOther(key)));
  return { reason, codeKey, code: codeKey && (input[codeKey] as string), others };
}

/** What a reviewer edits: the code, or else all arguments as JSON. */
export function editableText(input: JsonObject): string {
  return scriptOf(input).code ?? JSON.stringify(input, null, 2);
}

export function lineCount(text: string): number {
  return text.replace(/\n$/, "").split("\n").length;
}

export const withLineFeeds = (text: string): string => text.replaceAll("\r\n", "\n");

/** Text with every hidden character spelt out. A Windows line end hides nothing, so it stays a line end. */
export function visibleCode(text: string): string {
  return visible(withLineFeeds(text));
}

const LANGUAGES = {
  kotlin: "kts",
  typescript: "ts",
  bash: "sh",
  json: "json",
  plaintext: "txt",
} as const;

export type Language = keyof typeof LANGUAGES;

/** The language of `editableText`, as far as the tool's name tells. */
export function languageOf(tool: string, { codeKey }: Script): Language {
  if (!codeKey) return "json";
  if (codeKey === "command") return "bash";
  if (codeKey !== "code") return "plaintext";
  return tool.includes("steroid") ? "kotlin" : tool.includes("vscode") ? "typescript" : "plaintext";
}

export const extensionOf = (language: Language): string => LANGUAGES[language];
