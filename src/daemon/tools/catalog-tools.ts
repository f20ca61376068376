import * as z from "zod";
import { RigError } from "../../common/errors.ts";
import { textResult } from "../../common/results.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Definition } from "../catalog/repair.ts";
import type { Backend } from "../model/backend.ts";
import { isEndpoint, isIde, labelOf } from "../model/backend.ts";
import type { Registry } from "../model/host.ts";
import { type OwnTool, projectTool } from "../model/tool.ts";

const DEFAULT_LIMIT = 20;

/** `calls/arguments.ts` unwraps call_ide_tool, and `calls/pipeline.ts` answers wait_for_job. They are here only to be listed. */
export function answeredByPipeline(): never {
  throw new RigError("internal", "The pipeline should have answered this call.", { next: "Please report this." });
}

export function catalogTools(catalog: Catalog, registry: Registry): OwnTool[] {
  const search = projectTool({
    name: "search_ide_tools",
    description:
      "Search all tools that this project's IDEs and the endpoints offer (build, run, test, debug, inspect, ...), " +
      "also those not in your tool list. Returns their exact schemas, for call_ide_tool.",
    class: "read",
    input: z.object({
      query: z.string().optional().describe("Words to find in names and descriptions. Leave out to list all."),
      limit: z.int().min(1).default(DEFAULT_LIMIT),
      offset: z.int().min(0).default(0),
    }),
    async run({ query, limit, offset }, { backends, project, agent }) {
      const ides = backends.filter(isIde);
      const endpoints = registry.backends.filter(
        (each) => isEndpoint(each) && !agent.share && !agent.fromRemote && each.serves(agent),
      );
      const live = [...ides, ...endpoints].flatMap((backend) => offered(catalog, backend));
      const remembered = catalog
        .all()
        .filter(({ own, sources }) => !own && sources.some((each) => each.kind !== "remote" && !each.toolPrefix));
      const lastSeen = ides.length > 0 ? [] : remembered.map(({ definition }) => ({ definition, by: "last seen" }));
      const own = catalog
        .all()
        .flatMap((entry) => (entry.own && query ? [{ definition: entry.definition, by: "rig" }] : []));
      const all = [...live, ...lastSeen, ...own].filter(
        ({ definition }) => agent.fence?.offers(definition.name) ?? true,
      );
      const found = matching(merged(all), query ?? "");
      const note =
        ides.length > 0
          ? undefined
          : `No IDE has ${project.name} open. Calling an IDE's tool, or open_project, launches one.`;
      return textResult(
        JSON.stringify({ total: found.length, offset, note, tools: found.slice(offset, offset + limit) }),
      );
    },
  });
  const call = projectTool({
    name: "call_ide_tool",
    description: "Call any tool that search_ide_tools shows, whether or not it is in your tool list.",
    class: "execute",
    input: z.object({
      tool: z.string().describe("The tool's name."),
      arguments: z.looseObject({}).optional().describe("Its arguments."),
    }),
    run: answeredByPipeline,
  });
  return [search, call];
}

interface Offered {
  definition: Definition;
  by: string;
}

type FoundTool = Definition & { offered_by: string[] };

function offered(catalog: Catalog, backend: Backend): Offered[] {
  return [...catalog.offersOf(backend).values()].map(({ definition }) => ({
    definition,
    by: labelOf(backend),
  }));
}

/** One item for each distinct schema of each name. */
function merged(offers: readonly Offered[]): FoundTool[] {
  const found = new Map<string, FoundTool>();
  for (const { definition, by } of offers) {
    const key = definition.name + JSON.stringify(definition.inputSchema);
    found.set(key, { ...definition, offered_by: [...(found.get(key)?.offered_by ?? []), by] });
  }
  return [...found.values()];
}

/** Best match first. A word counts most in the name. */
function matching(tools: readonly FoundTool[], query: string): FoundTool[] {
  const words = query.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const score = ({ name, description = "" }: FoundTool): number =>
    (name === query ? 1000 : 0) +
    words.reduce(
      (sum, word) => sum + (name.toLowerCase().includes(word) ? 5 : Number(description.toLowerCase().includes(word))),
      0,
    );
  return tools
    .map((tool) => ({ tool, score: score(tool) }))
    .filter((each) => words.length === 0 || each.score > 0)
    .sort((a, b) => b.score - a.score || (a.tool.name < b.tool.name ? -1 : 1))
    .map(({ tool }) => tool);
}
