import { within } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { rigHome } from "../../common/home.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { LIMITS, mebibytes } from "../../common/limits.ts";
import type { Problem } from "../../common/problem.ts";
import { VERSION } from "../../common/version.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import type { Jobs } from "../calls/jobs.ts";
import type { Pipeline } from "../calls/pipeline.ts";
import type { ProjectFinder } from "../calls/project-finder.ts";
import { encodeReply } from "../calls/results.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Lifecycle } from "../lifecycle/lifecycle.ts";
import { isRemote } from "../model/backend.ts";
import type { Gateway } from "../model/gateway.ts";
import type { Host } from "../model/host.ts";
import { listProjects } from "../registry/listing.ts";
import { agentOf, type ControlService, implement } from "./service.ts";

/** `status` is for finding out what hangs, so it does not wait long for a scan. */
const STATUS_SCAN_MS = 1000;

export interface DaemonParts {
  readonly host: Host;
  readonly lifecycle: Lifecycle;
  readonly gateway: Gateway;
  readonly catalog: Catalog;
  readonly pipeline: Pipeline;
  readonly jobs: Jobs;
  readonly projects: ProjectFinder;
  problems(): Problem[];
}

export function daemonService(parts: DaemonParts): ControlService {
  const { host, lifecycle, gateway, catalog, pipeline, jobs } = parts;
  const { registry, presence } = host;
  const identity = { version: VERSION, pid: process.pid, autoStarted: lifecycle.autoStarted };
  const secondsSince = (time: number): number => Math.max(0, Math.floor((Date.now() - time) / 1000));
  const projects = (ownPath?: string) =>
    listProjects(registry, ownPath).map(({ project_name: projectName, ...rest }) => ({ projectName, ...rest }));

  return implement(DaemonService, {
    handshake({ clientVersion }) {
      lifecycle.meetClient(clientVersion);
      return identity;
    },

    shutdown({ restart }) {
      setImmediate(() => (restart ? lifecycle.restart() : lifecycle.stop({ reason: "stop" })));
      return {};
    },

    async status() {
      await within(STATUS_SCAN_MS, presence.scanned());
      const { calls } = pipeline;
      return {
        daemon: {
          ...identity,
          uptimeSeconds: secondsSince(lifecycle.startedAt),
          residentMib: Math.round(process.memoryUsage.rss() / 2 ** 20),
          home: rigHome(),
          callsInFlight: calls.length,
        },
        agents: [...presence.agents].map((agent) => ({
          id: agent.id,
          name: agent.name,
          pid: agent.pid,
          cwd: agent.cwd,
          readOnly: agent.readOnly,
          project: agent.ownProject && registry.project(agent.ownProject).name,
          callsInFlight: calls.filter((call) => call.agent === agent).length,
        })),
        backends: registry.backends.map((backend) => ({
          name: backend.name,
          kind: backend.kind,
          product: backend.product,
          state: backend.state,
          projects: (isRemote(backend) ? backend.remote : backend).projects.length,
          tools: backend.tools.length,
        })),
        projects: projects(),
        problems: parts.problems(),
      };
    },

    async listProjects({ caller }, context) {
      await presence.scanned();
      return { projects: projects(await parts.projects.ownPath(agentOf(caller, context))) };
    },

    async listTools({ caller, name, projectName }, context) {
      const remote = parts.projects.remoteIn(projectName, agentOf(caller, context));
      if (!catalog.find(name)) await (remote?.ready?.(context.signal) ?? presence.scanned());
      const listed = new Set((await gateway.tools(agentOf(caller, context))).map((tool) => tool.name));
      const entries = catalog.all().filter(({ definition }) => name === "" || definition.name === name);
      if (entries.length === 0) throw catalog.missing(name);
      const tools = entries.map(({ definition, class: toolClass, own, sources }) => ({
        name: definition.name,
        description: definition.description,
        inputSchemaJson: JSON.stringify(definition.inputSchema),
        class: toolClass,
        offeredBy: own ? ["rig"] : [...new Set(sources.map(({ product }) => product))],
        listed: listed.has(definition.name),
      }));
      return { tools };
    },

    async callTool({ caller, tool, argumentsJson }, context) {
      const agent = agentOf(caller, context);
      const input = argumentsOf(argumentsJson);
      const leave = gateway.join(agent);
      const ticket = gateway.call(agent, tool, input, ({ message, progress, total }) => {
        const value =
          typeof message === "string" ? message : [progress, total].filter((n) => n !== undefined).join(" of ");
        context.send({ event: { case: "progress", value } });
      });
      context.signal.addEventListener("abort", ticket.cancel);
      const reply = await ticket.reply;
      context.signal.removeEventListener("abort", ticket.cancel);
      const json = await encodeReply(reply, LIMITS.inlineResultBytes);
      leave();
      await context.send({
        event: { case: "resultJson", value: typeof json === "string" ? Buffer.from(json) : Buffer.concat(json) },
      });
    },

    listJobs: () => ({
      jobs: jobs.all().flatMap(({ call, collected }) =>
        collected
          ? []
          : {
              id: call.id,
              agent: call.agent.name,
              project: call.project?.name,
              tool: call.tool,
              state: call.finished ? "finished" : call.delivered ? "running" : "waiting",
              waitsFor: call.finished ? "" : call.activity,
              ageSeconds: secondsSince(call.startedAt),
            },
      ),
    }),
  });
}

function argumentsOf(json: string): JsonObject {
  const next = "Send less in one call.";
  if (Buffer.byteLength(json) > LIMITS.requestBytes) {
    throw new RigError("limit_exceeded", `The arguments are larger than ${mebibytes(LIMITS.requestBytes)}.`, { next });
  }
  const input = parseJson(json || "{}");
  if (!isObject(input))
    throw new RigError("invalid_arguments", "The arguments are not a JSON object.", { next: "Correct them." });
  return input;
}
