import { createHash } from "node:crypto";
import * as z from "zod";
import type { Link } from "../../link/link.ts";
import type { BackendTool, ProjectListing } from "../../model/backend.ts";

/**
 * The one request between rigs that is not MCP's. It is answered once the overview's digest differs from
 * `since`, so nobody polls. Rigs of any version meet, so a field here may be added but never changed.
 */
export const OVERVIEW = "rig/overview";
const ANSWER_MS = 30_000;

export interface Overview {
  readonly projects: readonly ProjectListing[];
  readonly tools: readonly BackendTool[];
}

export type Digested = Overview & { readonly digest: string };

export const projectsSchema = z.array(
  z.object({
    project_name: z.string(),
    path: z.string().startsWith("/"),
    current: z.boolean(),
    backends: z.array(
      z.object({
        name: z.string(),
        kind: z.string(),
        product: z.string(),
        state: z.enum(["starting", "indexing", "ready", "lost"]).catch("starting"),
      }),
    ),
  }),
);

const answerSchema = z.object({
  digest: z.string(),
  projects: projectsSchema,
  tools: z.array(
    z.object({
      definition: z.looseObject({ name: z.string(), inputSchema: z.looseObject({ type: z.literal("object") }) }),
      class: z.enum(["read", "edit", "execute"]).catch("execute"),
      redundant: z.boolean().optional(),
    }),
  ),
});

export function withDigest(overview: Overview): Digested {
  return { ...overview, digest: createHash("sha256").update(JSON.stringify(overview)).digest("base64") };
}

export function currentOverview(link: Link): Promise<Digested> {
  return changedOverview(link, undefined, AbortSignal.timeout(ANSWER_MS));
}

export async function changedOverview(link: Link, since: string | undefined, signal: AbortSignal): Promise<Digested> {
  const answer = answerSchema.safeParse(await link.request(OVERVIEW, { since }, { signal }));
  if (!answer.success) throw new Error("Its list of projects and tools is malformed");
  return answer.data;
}
