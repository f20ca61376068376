import { readFileSync } from "node:fs";
import { messageOf } from "../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { didYouMean } from "../../common/suggest.ts";
import { JsoncDocument } from "../../common/user-files/jsonc.ts";
import { UsageError } from "../command.ts";
import { branchesOf } from "../render/tools.ts";

/** `--args`: a JSON object, or `@file`. */
export function jsonArguments(option = "{}"): JsonObject {
  const text = literalOrFile(option);
  const value = parseJson(text) ?? asSaved(option.startsWith("@") ? option.slice(1) : "--args", text);
  if (!isObject(value)) throw new UsageError(`--args must be a JSON object, such as '{"symbol": "main"}'.`);
  return value;
}

/** Slower than JSON.parse, but it takes comments and names the line of a fault. */
function asSaved(name: string, text: string): unknown {
  try {
    const { root, value } = new JsoncDocument(name, text);
    return root && value;
  } catch (error) {
    throw new UsageError(messageOf(error));
  }
}

/** Types each `key=value` by the tool's schema. A list takes JSON, or its key given once for each item. */
export function pairArguments(pairs: readonly string[], properties: Record<string, JsonObject>): JsonObject {
  const input = new Map<string, unknown>();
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
    const earlier = input.get(key);
    if (input.has(key) && !(Array.isArray(earlier) && Array.isArray(value))) {
      throw new UsageError(`"${key}" is given twice.`);
    }
    input.set(key, Array.isArray(earlier) ? earlier.concat(value) : value);
  }
  return Object.fromEntries(input);
}

function typed(key: string, text: string, schema: JsonObject): unknown {
  const refuse = (wanted: string): never => {
    throw new UsageError(`"${key}" must be ${wanted}, not "${text.slice(0, 100)}".`);
  };
  if (Array.isArray(schema.enum)) {
    const at = schema.enum.map(String).indexOf(text.trim());
    return at < 0 ? refuse(`one of ${schema.enum.join(", ")}`) : schema.enum[at];
  }
  const branches = branchesOf(schema);
  const types = branches.flatMap(({ type }) => [type ?? []].flat());
  if (types.includes("string")) return text;
  const value = parseJson(text);
  if (types.length === 0) return value === undefined ? text : value;
  if (typesOf(value).some((type) => types.includes(type))) return value;
  const list = branches.find(({ type }) => [type].flat().includes("array"));
  return list ? [typed(key, text, isObject(list.items) ? list.items : {})] : refuse(`of type ${types.join(" or ")}`);
}

function typesOf(value: unknown): string[] {
  if (typeof value !== "number") return [value === null ? "null" : Array.isArray(value) ? "array" : typeof value];
  return Number.isSafeInteger(value) ? ["integer", "number"] : Number.isFinite(value) ? ["number"] : [];
}

let hasReadInput = false;

/** `@path` is that file's text, `@-` is standard input, and `@@` stands for a leading `@`. */
function literalOrFile(given: string): string {
  if (!given.startsWith("@")) return given;
  const rest = given.slice(1);
  if (rest.startsWith("@")) return rest;
  if (rest === "-" && hasReadInput) throw new UsageError("Standard input can be read only once.");
  hasReadInput ||= rest === "-";
  try {
    return new TextDecoder("utf-8", { fatal: true }).decode(readFileSync(rest === "-" ? 0 : rest));
  } catch (error) {
    throw new UsageError(`Cannot read ${rest}: ${messageOf(error)}. For a value that starts with @, write @@.`);
  }
}
