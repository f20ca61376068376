import type { JSONPath } from "jsonc-parser";
import * as z from "zod";
import { isObject } from "../common/json.ts";
import { invalidFile, type JsoncDocument } from "../common/jsonc.ts";
import { didYouMean } from "../common/suggest.ts";

/** The document's value as `schema` reads it. A fault is named by line and key, and never quotes a value. */
export function validate<Value>(document: JsoncDocument, schema: z.ZodType<Value>): Value {
  const parsed = schema.safeParse(document.value);
  if (parsed.success) return parsed.data;
  // A misspelt key is the likely cause of any other complaint.
  const { issues } = parsed.error;
  const issue = issues.find(({ code }) => code === "unrecognized_keys") ?? (issues[0] as z.core.$ZodIssue);
  const path = issue.path as JSONPath;
  if (issue.code !== "unrecognized_keys") {
    throw invalidFile(document.file, document.lineOf(path), `${spell(path)}: ${issue.message}.`);
  }
  const key = issue.keys[0] as string;
  const suggestion = didYouMean(key, keysAt(z.toJSONSchema(schema, { io: "input" }), path));
  const cause = `unknown key "${spell([...path, key])}".${suggestion}`;
  throw invalidFile(document.file, document.lineOf([...path, key]), cause);
}

function spell(path: JSONPath): string {
  return z.core.toDotPath(path) || "the top level";
}

function keysAt(schema: unknown, [step, ...rest]: JSONPath): string[] {
  if (!isObject(schema)) return [];
  const properties = isObject(schema.properties) ? schema.properties : {};
  if (step === undefined) return Object.keys(properties);
  return keysAt(typeof step === "number" ? schema.items : (properties[step] ?? schema.additionalProperties), rest);
}
