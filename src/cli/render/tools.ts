import { isObject, type JsonObject } from "../../common/json.ts";
import { visible } from "../../common/visible.ts";
import { colors, table } from "../output.ts";

const SUMMARY_LENGTH = 70;

export interface ToolView {
  name: string;
  description: string;
  class: string;
  offeredBy: string[];
  listed: boolean;
  inputSchema: { properties: Record<string, JsonObject>; required?: string[] };
}

/** The first sentence, cut to fit a column. */
export function summary(description: string): string {
  const [sentence = ""] = description.trim().split(/(?<=\.)\s|\n/, 1);
  return sentence.length > SUMMARY_LENGTH ? `${sentence.slice(0, SUMMARY_LENGTH - 3)}...` : sentence;
}

export function renderTools(tools: readonly ToolView[]): string {
  const rows = tools.map((tool) => [
    tool.listed ? tool.name : `${tool.name} (unlisted)`,
    tool.class,
    summary(tool.description),
  ]);
  return table(["TOOL", "CLASS", "DOES"], rows);
}

export function renderTool({ name, description, class: toolClass, offeredBy, inputSchema }: ToolView): string {
  const rows = Object.entries(inputSchema.properties).map(([key, schema]) => [
    key,
    typeName(schema),
    inputSchema.required?.includes(key)
      ? "required"
      : schema.default === undefined
        ? ""
        : JSON.stringify(schema.default),
    String(schema.description ?? "").replace(/\s+/g, " "),
  ]);
  return [
    `${colors.bold(visible(name))} (${toolClass}; from ${visible(offeredBy.join(", "))})`,
    visible(description.trim()),
    rows.length === 0 ? "It takes no arguments." : table(["ARGUMENT", "TYPE", "DEFAULT", "MEANING"], rows),
  ].join("\n\n");
}

export function typeName(schema: JsonObject): string {
  if (Array.isArray(schema.enum)) return schema.enum.join("|");
  if (schema.type === "array" && isObject(schema.items)) return `${typeName(schema.items)}[]`;
  const alternatives = branchesOf(schema).slice(1).map(typeName);
  return [schema.type ?? alternatives].flat().join("|") || "any";
}

/** The schema itself, then each of its alternatives. */
export function branchesOf(schema: JsonObject): JsonObject[] {
  return [schema, ...[schema.anyOf, schema.oneOf].flat().filter(isObject)];
}
