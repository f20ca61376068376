import { readFileSync } from "node:fs";
import { messageOf } from "../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { didYouMean } from "../../common/suggest.ts";
import { UsageError } from "../command.ts";

/** `--args`: a JSON object, or `@file`. */
export function jsonArguments(option: string | undefined): JsonObject {
  const value = option === undefined ? {} : parseJson(literalOrFile(option));
  if (!isObject(value)) throw new UsageError(`--args must be a JSON object, such as '{"symbol": "main"}'.`);
  return value;
}

/** Types each `key=value` by the tool's schema. A list takes JSON, or its key given once for each item. */
export function pairArguments(pairs: readonly string[], properties: Record<string, JsonObject>): JsonObject {
  const input: JsonObject = {};
  for (const pair of pairs) {
    const [, key, given] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    if (key === undefined || given === undefined) throw new UsageError(`"${pair}" is not of the form key=value.`);
    const known = Object.keys(properties);
    if (!known.includes(key)) {
      throw new UsageError(
        `The tool has no argument "${key}".${didYouMean(key, known)} It takes: ${known.join(", ") || "none"}.`,
      );
    }
    const value = typed(key, literalOrFile(given), properties[key] as JsonObject);
    const earlier = input[key];
    if (Object.hasOwn(input, key) && !(Array.isArray(earlier) && Array.isArray(value))) {
      throw new UsageError(`"${key}" is given twice.`);
    }
    input[key] = Array.isArray(earlier) ? earlier.concat(value) : value;
  }
  return input;
}

function typed(key: string, text: string, schema: JsonObject): unknown {
  const branches = [schema, ...[schema.anyOf, schema.oneOf].flat().filter(isObject)];
  const types = branches.flatMap(({ type }) => [type ?? []].flat());
  if (types.includes("string")) return text;
  const value = parseJson(text);
  if (types.length === 0) return value ?? text;
  const type = value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
  if (types.includes(type) || (types.includes("integer") && Number.isSafeInteger(value))) return value;
  const items = branches.find((branch) => branch.type === "array")?.items ?? schema.items;
  if (types.includes("array")) return [typed(key, text, isObject(items) ? items : {})];
  throw new UsageError(`"${key}" must be of type ${types.join(" or ")}, not "${text.slice(0, 100)}".`);
}

/** `@path` is that file's text, `@-` is standard input, and `@@` stands for a leading `@`. */
function literalOrFile(given: string): string {
  if (!given.startsWith("@")) return given;
  const rest = given.slice(1);
  if (rest.startsWith("@")) return rest;
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(rest === "-" ? 0 : rest));
  } catch (error) {
    throw new UsageError(`Cannot read ${rest}: ${messageOf(error)}. For a value that starts with @, write @@.`);
  }
}
