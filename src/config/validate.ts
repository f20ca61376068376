import type { JSONPath } from "jsonc-parser";
import * as z from "zod";
import { isObject, type JsonObject } from "../common/json.ts";
import { didYouMean } from "../common/suggest.ts";
import { invalidFile, type JsoncDocument } from "../common/user-files/jsonc.ts";

/**
 * The document's value as `schema` reads it, or else `value`, which stands for what the document has at `at`.
 * A fault is named by line and key, and never quotes a value.
 */
export function validate<Value>(
  document: JsoncDocument,
  schema: z.ZodType<Value>,
  { at = [], value = document.value }: { at?: JSONPath; value?: unknown } = {},
): Value {
  const refuse = (path: JSONPath, cause: string): never => {
    throw invalidFile(document.file, document.lineOf(path), cause);
  };
  // The first of the two would be dropped in silence, and it may hold a `deny`.
  if (document.repeatedKey) refuse(document.repeatedKey, `"${spell(document.repeatedKey)}" is given twice.`);
  const parsed = schema.safeParse(value);
  if (parsed.success) return parsed.data;
  // A misspelt key is the likely cause of any other complaint.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = [...at, ...(issue.path as JSONPath)];
  if (issue.code !== "unrecognized_keys") {
    const { message } = (issue.code === "invalid_key" && issue.issues[0]) || issue;
    return refuse(path, `${spell(path)}: ${message}.`);
  }
  const key = issue.keys[0] as string;
  const known = keysAt(z.toJSONSchema(schema, { io: "input", unrepresentable: "any" }), issue.path as JSONPath);
  return refuse([...path, key], `unknown key "${spell([...path, key])}".${didYouMean(key, known)}`);
}

function spell(path: JSONPath): string {
  return z.core.toDotPath(path) || "the top level";
}

function keysAt(schema: unknown, path: JSONPath): string[] {
  if (!isObject(schema)) return [];
  const [step, ...rest] = path;
  const branches = [schema.anyOf, schema.oneOf].flat();
  const properties: JsonObject = isObject(schema.properties) ? schema.properties : {};
  const own =
    step === undefined
      ? Object.keys(properties)
      : keysAt(typeof step === "number" ? schema.items : (properties[step] ?? schema.additionalProperties), rest);
  return [...own, ...branches.flatMap((branch) => keysAt(branch, path))];
}
