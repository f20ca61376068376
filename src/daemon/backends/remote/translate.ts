import { textOf, withNote } from "../../../common/results.ts";
import type { ProjectListing } from "../../model/backend.ts";
import { isErrorReply, type Reply } from "../../model/reply.ts";
import { resultRewrite } from "../../model/result-task.ts";
import { PathMap, type PathPair } from "../../routing/path-map.ts";
import { mapResult } from "../../routing/result-paths.ts";

/** A remote's result in this machine's paths and names. */
export async function translated(
  reply: Reply,
  tool: string,
  remote: { name: string; projects: readonly ProjectListing[] },
  inward: PathMap,
): Promise<Reply> {
  if (inward.isEmpty && !mayNameProjects(tool, reply)) return reply;
  return translate(
    reply,
    tool,
    remote.name,
    inward.pairs,
    remote.projects.map(({ path }) => path),
  );
}

const mayNameProjects = (tool: string, reply: Reply): boolean => tool === "open_project" || isErrorReply(reply);

const translate = resultRewrite(
  "translate",
  "heavy",
  (theirs, tool: string, remote: string, pairs: readonly PathPair[], projects: readonly string[]) => {
    const inward = new PathMap(pairs);
    const result = mapResult(tool, theirs, { text: (text) => inward.text(text, String, projects) });
    if (!mayNameProjects(tool, theirs) || !/project_name|open_project/.test(tool + textOf(result))) return result;
    // Passed back as it stands, the remote's "shop" would be this machine's.
    return withNote(
      result,
      `This answer is from ${remote}. Put "${remote}/" before a project's name or path to pass it.`,
    );
  },
);
