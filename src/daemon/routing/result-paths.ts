import { isObject, parseJson } from "../../common/json.ts";
import type { ToolResult } from "../../common/results.ts";
import { isPathKey } from "./argument-paths.ts";

export interface ResultRules {
  /** Changes the paths in text that is not a file's content. */
  text(text: string): string;
  /** Whether the entries of a JSON result that are about this file stay. All do if absent. */
  keeps?(path: string): boolean;
}

/** Tools whose whole answer is a file, or the names in one. */
const READS_A_FILE = /^outline$|(^|_)(read|get)_(\w+_)?file(_(text|contents?)(_\w+)?)?$/;
/** rig's own, which follow each location with the source line there. */
const QUOTES_SOURCE = /^(find_(definition|references|implementations|symbol)|(describe|rename)_symbol|call_hierarchy)$/;
/** Members of a JSON result that hold a piece of a file. */
const CONTENT_KEY = /(text|contents?|snippet|preview|context|code|source|documentation|signature|diff|patch)$/i;
const LOCATION = /:\d+:\d+: /;
const HUNK_START = /^@@ -\d+(?:,(\d+))? \+\d+(?:,(\d+))? @@/;

/** The result with its paths changed, and every byte of file content as it was. */
export function mapResult(tool: string, result: ToolResult, rules: ResultRules): ToolResult {
  if (!result.isError && READS_A_FILE.test(tool)) return result;
  const mapText = (text: string): string => {
    const value = /^\s*[[{]/.test(text) ? parseJson(text) : undefined;
    if (value === undefined) return mapProse(text, QUOTES_SOURCE.test(tool), rules);
    const mapped = JSON.stringify(mapValue("", value, rules) ?? {});
    return mapped === JSON.stringify(value) ? text : mapped;
  };
  const content = (Array.isArray(result.content) ? result.content : []).flatMap((item) => {
    if (item?.type === "text") return { ...item, text: mapText(String(item.text)) };
    return item?.type === "image" || item?.type === "audio" ? item : (mapValue("", item, rules) ?? []);
  });
  const { content: _, ...rest } = result;
  return { ...(mapValue("", rest, rules) as object), content } as ToolResult;
}

/** Undefined for a value that must go: a path that is not kept, and the object that it is a member of. */
function mapValue(key: string, value: unknown, rules: ResultRules): unknown {
  if (Array.isArray(value)) return value.map((item) => mapValue(key, item, rules)).filter((item) => item !== undefined);
  if (typeof value === "string") {
    if (isPathKey(key)) return rules.keeps?.(value) === false ? undefined : rules.text(value);
    return CONTENT_KEY.test(key) || key === "blob" ? value : mapProse(value, false, rules);
  }
  if (!isObject(value)) return value;
  const members = Object.entries(value).map(([name, member]) => [name, mapValue(name, member, rules)] as const);
  if (members.some(([name, mapped]) => mapped === undefined && NAMES_ITS_FILE.test(name))) return undefined;
  return Object.fromEntries(members.map(([name, mapped]) => [rules.text(name), mapped]));
}

/** An object with such a member is about that file. Any other path, such as a log's, goes alone. */
const NAMES_ITS_FILE = /^(file_?(path)?|path|uri)$/i;

function mapProse(text: string, quotesSource: boolean, rules: ResultRules): string {
  if (!text.includes("/")) return text;
  let hunk = { old: 0, new: 0 };
  let fenced = false;
  const mapLine = (line: string): string => {
    if ((hunk.old > 0 || hunk.new > 0) && /^[ +\\-]/.test(line)) {
      if (" -".includes(line.charAt(0))) hunk.old--;
      if (" +".includes(line.charAt(0))) hunk.new--;
      return line;
    }
    const start = HUNK_START.exec(line);
    hunk = start ? { old: Number(start[1] ?? 1), new: Number(start[2] ?? 1) } : { old: 0, new: 0 };
    if (quotesSource && line.startsWith("```")) fenced = !fenced;
    if (start || fenced) return line;
    const sourceAt = quotesSource ? line.search(LOCATION) : -1;
    return sourceAt < 0 ? rules.text(line) : rules.text(line.slice(0, sourceAt)) + line.slice(sourceAt);
  };
  return text.split("\n").map(mapLine).join("\n");
}
