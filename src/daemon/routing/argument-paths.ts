import { isObject, type JsonObject } from "../../common/json.ts";
import { FILE_ARGUMENT } from "./project.ts";

const OTHER_PATH_KEY = /(^cwd|uris?)$/i;

export function isPathKey(key: string): boolean {
  return FILE_ARGUMENT.test(key) || OTHER_PATH_KEY.test(key);
}

/**
 * The arguments with `change` applied to each path. A path is known by its argument's name and never by
 * its looks, so text that is to be written, searched for or run stays as it is.
 */
export function mapArguments(tool: string, input: JsonObject, change: (path: string) => string): JsonObject {
  const mapped = (key: string, value: unknown): unknown => {
    if (Array.isArray(value)) return value.map((item) => mapped(key, item));
    if (isObject(value)) return mapArguments(tool, value, change);
    if (typeof value !== "string") return value;
    if (isPathKey(key)) return change(value);
    return tool === "apply_patch" ? mapPatch(value, change) : value;
  };
  return Object.fromEntries(Object.entries(input).map(([key, value]) => [key, mapped(key, value)]));
}

const PATCH_HEADER = /^(\*\*\* (?:(?:Add|Update|Delete) File|Move to): )(.+)/gm;
/** Only before a hunk, since a removed line that starts with `-- ` looks the same. */
const DIFF_HEADER = /^--- ([^\t\r\n]+)((?:\t.*)?\r?\n)\+\+\+ ([^\t\r\n]+)(?=(?:\t.*)?\r?\n@@)/gm;

function mapPatch(patch: string, change: (path: string) => string): string {
  return patch
    .replace(PATCH_HEADER, (_all, lead, path) => lead + change(path))
    .replace(DIFF_HEADER, (_all, from, between, to) => `--- ${change(from)}${between}+++ ${change(to)}`);
}
