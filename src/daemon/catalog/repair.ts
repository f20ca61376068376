import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { isObject, type JsonObject } from "../../common/json.ts";

export interface InputSchema extends JsonObject {
  type: "object";
  properties: Record<string, JsonObject>;
  required?: string[];
}

export type Definition = Tool & { inputSchema: InputSchema };

/** Claude Code and pi drop a tool with any other property name. */
const PORTABLE_PROPERTY = /^[\w.-]{1,64}$/;
const JSON_TYPES = ["string", "number", "integer", "boolean", "array", "object", "null"];
const HINTS = ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"];
const MAX_DEPTH = 24;

/** A definition that every client takes: one malformed schema hides all of rig's tools from two of them. */
export function repairDefinition(name: string, { title, description, inputSchema, annotations }: Tool): Definition {
  const hints = Object.entries(isObject(annotations) ? annotations : {}).filter(
    ([key, value]) => HINTS.includes(key) && typeof value === "boolean",
  );
  return {
    name,
    ...(typeof title === "string" && { title }),
    description: typeof description === "string" && description !== "" ? description : name,
    inputSchema: repairInputSchema(inputSchema),
    ...(hints.length > 0 && { annotations: Object.fromEntries(hints) }),
  };
}

function repairInputSchema(schema: unknown): InputSchema {
  const { anyOf, oneOf, allOf, enum: _enum, not: _not, required, ...rest } = repair(schema, 0);
  // Model APIs refuse alternatives at the top, so their properties are offered side by side.
  const branches = [anyOf, oneOf, allOf].flat().filter(isObject);
  const all = Object.assign({}, ...branches.map((branch) => branch.properties), rest.properties);
  const portable = Object.entries<JsonObject>(all).filter(([key]) => PORTABLE_PROPERTY.test(key));
  const properties = Object.fromEntries(portable);
  const demanded = [required, ...[allOf].flat().map((branch) => isObject(branch) && branch.required)].flat();
  const kept = [...new Set(demanded)].filter((key) => typeof key === "string" && Object.hasOwn(properties, key));
  const repaired: InputSchema = { ...rest, type: "object", properties };
  if (kept.length > 0) repaired.required = kept as string[];
  if (portable.length < Object.keys(all).length) delete repaired.additionalProperties;
  return repaired;
}

function repair(schema: unknown, depth: number): JsonObject {
  if (!isObject(schema) || depth > MAX_DEPTH) return {};
  const repaired = { ...schema };
  const below = (inner: unknown): JsonObject => repair(inner, depth + 1);
  for (const key of ["properties", "$defs", "definitions"]) {
    const map = schema[key];
    if (isObject(map)) repaired[key] = Object.fromEntries(Object.entries(map).map(([name, s]) => [name, below(s)]));
    else delete repaired[key];
  }
  for (const key of ["anyOf", "oneOf", "allOf"]) {
    const branches = schema[key];
    if (Array.isArray(branches)) repaired[key] = branches.map(below);
    else delete repaired[key];
  }
  if (isObject(schema.additionalProperties)) repaired.additionalProperties = below(schema.additionalProperties);
  if (!Array.isArray(schema.required)) delete repaired.required;
  if (!Array.isArray(schema.enum) || schema.enum.length === 0) delete repaired.enum;
  if (typeof schema.description !== "string") delete repaired.description;
  const types = typesOf(repaired);
  if (types.length === 0) delete repaired.type;
  else repaired.type = types.length === 1 ? types[0] : types;
  if (types.includes("array")) {
    repaired.items = Array.isArray(schema.items) ? { anyOf: schema.items.map(below) } : below(schema.items);
  }
  return repaired;
}

/** The declared types that exist, or else those that the rest of the schema implies. */
function typesOf(schema: JsonObject): string[] {
  const declared = [schema.type].flat().map((type) => (typeof type === "string" ? type.toLowerCase() : ""));
  const valid = declared.filter((type) => JSON_TYPES.includes(type));
  if (valid.length > 0) return valid;
  if (Array.isArray(schema.enum)) return [...new Set(schema.enum.map(jsonType))];
  if (schema.properties) return ["object"];
  return schema.items ? ["array"] : [];
}

function jsonType(value: unknown): string {
  return value === null ? "null" : Array.isArray(value) ? "array" : typeof value;
}
