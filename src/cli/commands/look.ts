import type { Command } from "commander";
import {
  DaemonService,
  ListJobsResponseSchema,
  ListProjectsResponseSchema,
  StatusResponseSchema,
} from "../../gen/rig/v1/daemon_pb.ts";
import { command, type JsonOption, jsonOption } from "../command.ts";
import { caller, connect, reachRunning } from "../daemon.ts";
import { presentMessage } from "../output.ts";
import { renderJobs, renderProjects, renderStatus } from "../render/status.ts";

const { method } = DaemonService;

export function addLookCommands(program: Command): void {
  command(program, "status", "show the daemon, agents, backends, projects and problems", ["rigctl status"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const { daemon } = await reachRunning();
      presentMessage(options, StatusResponseSchema, await daemon.call(method.status, {}), renderStatus);
    });

  command(program, "projects", "list every known project and what answers for it", ["rigctl projects --json"])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      const response = await (await connect()).call(method.listProjects, { caller: caller() });
      presentMessage(options, ListProjectsResponseSchema, response, ({ projects }) => renderProjects(projects));
    });

  command(program, "jobs", "list the calls that outlasted their agent's request", [
    "rigctl jobs",
    "rigctl call cancel_job job_id=3fa9c21",
  ])
    .addOption(jsonOption())
    .action(async (options: JsonOption) => {
      presentMessage(options, ListJobsResponseSchema, await (await connect()).call(method.listJobs, {}), renderJobs);
    });
}
