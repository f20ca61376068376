import type { MessageInitShape } from "@bufbuild/protobuf";
import { deferred } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import {
  type AllowanceSchema,
  type Answer,
  OversightService,
  type ReviewSchema,
} from "../../gen/rig/v1/oversight_pb.ts";
import { hasLostBackend } from "../calls/connected.ts";
import type { Host } from "../model/host.ts";
import type { Allowance, Allowances } from "../oversight/allowances.ts";
import type { Review, Reviewer, ReviewQueue } from "../oversight/queue.ts";
import { type ControlService, implement } from "./service.ts";

const MAX_ALLOWANCE_MS = 366 * 86_400_000;

export function oversightService(queue: ReviewQueue, allowances: Allowances, { registry }: Host): ControlService {
  const messageOf = (review: Review): MessageInitShape<typeof ReviewSchema> =>
    reviewMessage(review, hasLostBackend(review.call, registry));
  return implement(OversightService, {
    async watchReviews(_request, { signal, send }) {
      // Sending from the queue as it is now keeps a slow reader from piling up calls that have long gone.
      const sent = new Map<Review, { backendGone?: boolean }>();
      let changed = deferred();
      const wake = (): void => changed.resolve();
      const stops = [queue.added.on(wake), queue.removed.on(wake), registry.changed.on(wake), wake];
      for (const stop of stops) signal.addEventListener("abort", stop);
      for (let first = true; !signal.aborted; first = false) {
        changed = deferred();
        for (const [review, told] of sent) {
          const { id } = review.call;
          const gone = hasLostBackend(review.call, registry);
          if (review.ended.aborted) {
            sent.delete(review);
            await send({ event: { case: "removed", value: id } });
          } else if (gone !== told.backendGone) {
            told.backendGone = gone;
            await send({ event: { case: "backendChanged", value: { id, gone } } });
          }
        }
        for (const review of queue.all()) {
          if (sent.has(review) || review.ended.aborted) continue;
          // A call that moved to another backend comes again under the same id, after its removal.
          if ([...sent.keys()].some(({ call }) => call === review.call)) continue;
          const value = messageOf(review);
          sent.set(review, { backendGone: value.backendGone });
          await send({ event: { case: "added", value } });
        }
        if (first) await send({ event: { case: "synced", value: true } });
        await changed.promise;
      }
    },

    approve: async ({ answer }) => ({
      review: messageOf(await queue.approve(answer?.id ?? "", reviewerOf(answer))),
    }),

    reject: async ({ answer, message }) => ({
      review: messageOf(await queue.reject(answer?.id ?? "", reviewerOf(answer), message)),
    }),

    allow({ scope, forMs }) {
      if (!scope?.tool || !(forMs > 0 && forMs <= MAX_ALLOWANCE_MS)) {
        throw new RigError("invalid_arguments", "An allowance needs a tool, and a time of at most a year.", {
          next: "For a lasting one, add a rule to `policy.rules` in config.json.",
        });
      }
      const { tool, project, agent, share } = scope;
      const given = { tool, project: project || undefined, agent: agent || undefined, share: share || undefined };
      return { allowance: allowanceMessage(allowances.add(given, forMs)) };
    },

    listAllowances: () => ({ allowances: allowances.current().map(allowanceMessage) }),

    revokeAllowances: ({ id }) => ({ revoked: allowances.revoke(id).map(allowanceMessage) }),

    listBackendTools({ backend: name }) {
      const backend = registry.backends.find((each) => each.name === name);
      if (!backend) {
        throw new RigError("not_found", `No backend is named "${name.slice(0, 100)}".`, {
          next: "Run `rigctl status`.",
        });
      }
      const tools = backend.tools.map(({ definition, class: toolClass, asksItself }) => ({
        name: definition.name,
        description: typeof definition.description === "string" ? definition.description : "",
        inputSchemaJson: JSON.stringify(definition.inputSchema ?? {}),
        class: toolClass,
        asksItself,
      }));
      return { tools };
    },
  });
}

function reviewerOf(answer: Answer | undefined): Reviewer {
  return { by: answer?.by.slice(0, 40) || "terminal", backend: answer?.backend, edited: answer?.edited };
}

function reviewMessage({ call, askedBy }: Review, backendGone: boolean): MessageInitShape<typeof ReviewSchema> {
  return {
    id: call.id,
    agent: call.agent.name,
    share: call.agent.share,
    project: call.project?.name,
    projectPath: call.project?.path,
    backend: call.backend?.name,
    product: call.backend?.product,
    tool: call.tool,
    class: call.class,
    argumentsJson: JSON.stringify(call.arguments),
    askedBy,
    backendGone,
    startedAt: new Date(call.startedAt).toISOString(),
  };
}

function allowanceMessage({ id, scope, expiresAt }: Allowance): MessageInitShape<typeof AllowanceSchema> {
  return { id, scope, expiresAt: new Date(expiresAt).toISOString() };
}
