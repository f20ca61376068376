import { textOf, withNote } from "../../../common/results.ts";
import { isErrorReply, type Reply } from "../../model/reply.ts";
import { resultRewrite } from "../../model/result-task.ts";
import { PathMap, type PathPair } from "../../routing/path-map.ts";
import { mapResult } from "../../routing/result-paths.ts";

/** A remote's result in this machine's paths and names. */
export async function translated(reply: Reply, tool: string, remote: string, inward: PathMap): Promise<Reply> {
  return inward.isEmpty && !mayNameProjects(tool, reply) ? reply : translate(reply, tool, remote, inward.pairs);
}

const mayNameProjects = (tool: string, reply: Reply): boolean => tool === "open_project" || isErrorReply(reply);

const translate = resultRewrite(
  "translate",
  "heavy",
  (theirs, tool: string, remote: string, pairs: readonly PathPair[]) => {
    const inward = new PathMap(pairs);
    const result = mapResult(tool, theirs, { text: (text) => inward.text(text) });
    if (!mayNameProjects(tool, theirs) || !/project_name|open_project/.test(tool + textOf(result))) return result;
    // Passed back as it stands, the remote's "shop" would be this machine's.
    return withNote(
      result,
      `This answer is from ${remote}. Put "${remote}/" before a project's name or path to pass it.`,
    );
  },
);
