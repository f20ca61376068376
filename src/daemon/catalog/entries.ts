import { createHash } from "node:crypto";
import type { JsonObject } from "../../common/json.ts";
import { inputSchemaOf } from "../../common/tool-input.ts";
import type { Backend, BackendTool } from "../model/backend.ts";
import type { OwnTool, ToolClass } from "../model/tool.ts";
import { type Definition, type InputSchema, repairDefinition } from "./repair.ts";

/** Leaves room for the `mcp__rig__` that clients put in front, within the 64 that model APIs take. */
const MAX_NAME_LENGTH = 54;
const CLASS_ORDER: readonly ToolClass[] = ["read", "edit", "execute"];

const PROJECT_NAME = {
  type: "string",
  description: "A name from list_projects, or an absolute path. Default: the project you were started in.",
};

/** A server's tools, whether it is live or only remembered. */
export type ToolSource = Pick<Backend, "kind" | "product" | "tools"> & { readonly toolPrefix?: string };

/** One server's version of a tool. */
export interface Offer {
  readonly tool: BackendTool;
  /** Repaired, under the name that agents see. */
  readonly definition: Definition;
}

/** One name in the tool list. */
export interface CatalogEntry {
  readonly definition: Definition;
  /** The strictest that any server gives it. */
  readonly class: ToolClass;
  readonly own?: OwnTool;
  /** The servers that offer it, or were last seen to. */
  readonly sources: readonly ToolSource[];
  readonly redundant: boolean;
}

export function ownEntry(own: OwnTool): CatalogEntry {
  const schema = inputSchemaOf(own.input);
  const definition = { name: own.name, description: own.description, inputSchema: schema as InputSchema };
  return {
    definition: annotated(own.scope === "project" ? withProjectName(definition) : definition, own.class),
    class: own.class,
    own,
    sources: [],
    redundant: false,
  };
}

/** A server's tools by the names that agents see. */
export function offersOf(source: ToolSource, isOwnName: (name: string) => boolean): Map<string, Offer> {
  const offers = new Map<string, Offer>();
  for (const tool of source.tools) {
    const { name: theirs } = tool.definition;
    // Another rig's own tools are ours too.
    const clashes = isOwnName(theirs) && source.kind !== "remote";
    const wanted = source.toolPrefix
      ? `${source.toolPrefix}__${theirs}`
      : clashes
        ? `${source.kind}_${theirs}`
        : theirs;
    const name = portableName(wanted, offers);
    const definition = repairDefinition(name, tool.definition);
    offers.set(name, {
      tool,
      definition: annotated(source.toolPrefix ? definition : withProjectName(definition), tool.class),
    });
  }
  return offers;
}

function portableName(wanted: string, taken: ReadonlyMap<string, Offer>): string {
  const name = wanted.replace(/[^\w-]/g, "_");
  if (name !== "" && name.length <= MAX_NAME_LENGTH && !taken.has(name)) return name;
  return `${name.slice(0, MAX_NAME_LENGTH - 7)}_${createHash("sha256").update(wanted).digest("hex").slice(0, 6)}`;
}

/** One entry for all versions of a tool. It takes every version's arguments, and demands only what all demand. */
export function mergedEntry(versions: readonly [ToolSource, Offer][]): CatalogEntry {
  const offers = versions.map(([, offer]) => offer);
  const schemas = offers.map(({ definition }) => definition.inputSchema);
  const { required = [], ...first } = schemas[0] as InputSchema;
  const inputSchema: InputSchema = { ...first, properties: { ...first.properties } };
  for (const { properties } of schemas) {
    for (const [key, property] of Object.entries(properties)) inputSchema.properties[key] ??= property;
  }
  const demanded = required.filter((key) => schemas.every((schema) => schema.required?.includes(key)));
  if (demanded.length > 0) inputSchema.required = demanded;
  const strictest = CLASS_ORDER.findLast((each) => offers.some(({ tool }) => tool.class === each)) ?? "edit";
  return {
    definition: annotated({ ...(offers[0] as Offer).definition, inputSchema }, strictest),
    class: strictest,
    sources: versions.map(([source]) => source),
    redundant: offers.every(({ tool }) => tool.redundant),
  };
}

/** Why one version cannot take these arguments, if so. It would ignore one that only another version knows. */
export function misfit(offer: Offer, entry: CatalogEntry, input: JsonObject): string | undefined {
  const { properties, required } = offer.definition.inputSchema;
  const missing = required?.find((key) => input[key] === undefined && key !== "project_name");
  if (missing) return `needs "${missing}"`;
  const known = entry.definition.inputSchema.properties;
  const foreign = Object.keys(input).find((key) => key in known && !(key in properties));
  return foreign && `does not take "${foreign}"`;
}

function withProjectName(definition: Definition): Definition {
  const { inputSchema } = definition;
  const required = inputSchema.required?.filter((key) => key !== "project_name");
  const properties = { ...inputSchema.properties, project_name: PROJECT_NAME };
  return {
    ...definition,
    inputSchema: { ...inputSchema, properties, required: required?.length ? required : undefined },
  };
}

/** Clients decide from these hints whether to ask, so they follow rig's class rather than the server's word. */
function annotated(definition: Definition, toolClass: ToolClass): Definition {
  const annotations = { ...definition.annotations, readOnlyHint: toolClass === "read" };
  return {
    ...definition,
    annotations: toolClass === "execute" ? { ...annotations, destructiveHint: true } : annotations,
  };
}
