import * as z from "zod";
import type { Problem } from "../../common/problem.ts";
import { textResult } from "../../common/results.ts";
import type { ProjectFinder } from "../calls/project-finder.ts";
import type { Launcher } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import { globalTool, type OwnTool } from "../model/tool.ts";
import { listProjects } from "../registry/listing.ts";

/** Some 20 kB, past which clients cut a result. */
const DEFAULT_LIMIT = 100;

export function listProjectsTool(
  host: Host,
  finder: ProjectFinder,
  launcher: Launcher,
  problems: () => Problem[],
): OwnTool {
  return globalTool({
    name: "list_projects",
    description:
      "List the projects that rig knows, yours first: each with its project_name, path, and the IDEs or language " +
      "servers that answer for it. Also lists the IDEs that can be launched, and what is wrong.",
    class: "read",
    input: z.object({ limit: z.int().min(1).default(DEFAULT_LIMIT), offset: z.int().min(0).default(0) }),
    async run({ limit, offset }, { agent }) {
      const [launchable] = await Promise.all([launcher.launchable(), host.presence.scanned()]);
      const all = listProjects(host.registry, await finder.ownPath(agent), agent);
      const projects = all.slice(offset, offset + limit);
      return textResult(JSON.stringify({ projects, total: all.length, launchable, problems: problems() }));
    },
  });
}
