import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { isObject } from "../../../../common/json.ts";
import type { BackendTool } from "../../../model/backend.ts";
import type { ToolClass } from "../../../model/tool.ts";
import { classOfUnknown } from "../../../model/tool-class.ts";

/** What rig knows about one server's tools. Each pattern matches whole names. */
export interface ToolTable {
  /** The arguments that say where the project is. rig fills them in. */
  readonly projectArguments: readonly string[];
  /** Those for listing and opening projects, which rig's own replace. */
  readonly replaced?: RegExp;
  readonly read: RegExp;
  readonly execute: RegExp;
  /** Those that only sound as if they ran things. */
  readonly edit?: RegExp;
  readonly redundant?: RegExp;
}

/** Matches any one of these whole names, in which `*` stands for the rest of a name. */
export function names(list: string): RegExp {
  return new RegExp(`^(${list.trim().replaceAll("*", "\\w*").replace(/\s+/g, "|")})$`);
}

export function takes({ inputSchema }: Tool, argument: string): boolean {
  return isObject(inputSchema?.properties) && argument in inputSchema.properties;
}

function classOf(tool: Tool, table: ToolTable): ToolClass {
  if (table.execute.test(tool.name)) return "execute";
  if (table.read.test(tool.name)) return "read";
  return table.edit?.test(tool.name) ? "edit" : classOfUnknown(tool);
}

export function backendTools(definitions: readonly Tool[], table: ToolTable): BackendTool[] {
  return definitions
    .filter(({ name }) => !table.replaced?.test(name))
    .map((definition) => ({
      definition: without(definition, table.projectArguments),
      class: classOf(definition, table),
      redundant: table.redundant?.test(definition.name) || undefined,
    }));
}

function without(definition: Tool, dropped: readonly string[]): Tool {
  if (!dropped.some((key) => takes(definition, key))) return definition;
  const { properties, required } = definition.inputSchema;
  const inputSchema = {
    ...definition.inputSchema,
    properties: Object.fromEntries(Object.entries(properties ?? {}).filter(([key]) => !dropped.includes(key))),
    required: Array.isArray(required) ? required.filter((key) => !dropped.includes(key)) : undefined,
  };
  return { ...definition, inputSchema };
}
