import { basename } from "node:path";
import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { CallEdge, CodeSymbol, Place } from "../provider.ts";
import type { Target } from "../resolve.ts";
import { CALLABLE_KINDS, enclosing, lineKey } from "../symbols.ts";
import { eachPaced, filterPaced } from "../tree/pace.ts";
import { usesOf } from "./uses.ts";

/** The provider's calls to a function, and each other use of it that is a call by its syntax. */
export async function callsTo(inquiry: Inquiry, target: Target): Promise<{ edges: CallEdge[]; possible: Place[] }> {
  const { provider } = inquiry;
  const listed = await inquiry.ask("calls", { ...target.at, direction: "incoming" }).catch((error) => {
    // Servers take a function that is assigned to a property for a mere value.
    if (error instanceof RigError && error.code === "invalid_arguments") return error;
    throw error;
  });
  const edges = listed instanceof RigError ? [] : [...listed];
  const canAccount = provider.supports("references") && provider.supports("outline");
  const uses = canAccount ? await usesOf(inquiry, target, { withCalls: true }) : { calls: [], possible: [] };
  // A server's range for a call may begin anywhere in it.
  const lines = new Set(edges.flatMap(({ sites }) => sites.map(lineKey)));
  await eachPaced(uses.calls, async (site) => {
    if (lines.has(lineKey(site))) return;
    const around = enclosing(await inquiry.outline(site.file), site.range.start);
    const topLevel: CodeSymbol = { file: site.file, range: site.range, name: basename(site.file), kind: "file" };
    edges.push({ symbol: around.findLast(({ kind }) => CALLABLE_KINDS.has(kind)) ?? topLevel, sites: [site] });
  });
  const possible = await filterPaced(
    uses.possible,
    ({ isCall, role }) => isCall || role === "unparsed" || role === "string",
  );
  if (listed instanceof RigError && edges.length + possible.length === 0) throw listed;
  return { edges, possible };
}
