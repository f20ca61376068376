import { inWrittenOrder } from "../../common/review/right-to-left.ts";
import { scriptOf, visibleCode } from "../../common/review/script.ts";
import { visibleLine } from "../../common/visible.ts";
import type { Review, ReviewQueue } from "./queue.ts";

/** A client may cut a longer question, and nobody should approve code that they cannot see. */
const MAX_QUESTION_LENGTH = 10_000;

/** With full access and its approvals off, Codex declines every question at once without showing it. */
const DECLINES_UNSEEN = { client: "codex-mcp-client", withinMs: 3000 };

const FORM = {
  type: "object",
  properties: {
    approve: { type: "boolean", title: "Run it", default: true },
    message: { type: "string", title: "Or reject it, with this message for the agent" },
  },
} as const;

/** Asks in the agent's own client too. Whichever place answers first decides; dismissing the question decides nothing. */
export async function elicit({ call, ended }: Review, queue: ReviewQueue): Promise<void> {
  const { agent } = call;
  // Behind a share the client is on the far side of the boundary, and could answer for itself.
  if (!agent.elicit || agent.share !== undefined) return;
  const message = question(call);
  if (message.length > MAX_QUESTION_LENGTH) return;
  try {
    const askedAt = performance.now();
    const { action, content } = await agent.elicit({ message, requestedSchema: FORM }, ended);
    const unseen = agent.name === DECLINES_UNSEEN.client && performance.now() - askedAt < DECLINES_UNSEEN.withinMs;
    if (action === "decline" && unseen) return;
    const reviewer = { by: "elicitation", backend: call.backend?.name };
    // The key that sends a typed rejection also sends the form, whose "Run it" starts out ticked.
    const objection = String(content?.message ?? "").trim();
    if (action === "accept" && (content?.approve ?? true) === true && !objection)
      await queue.approve(call.id, reviewer);
    else if (action === "accept" || action === "decline") await queue.reject(call.id, reviewer, objection);
  } catch {
    // The client could not ask, or the call was answered elsewhere.
  }
}

const rowsOf = (line: string): string => inWrittenOrder(line).join("\n┆ ");

function question({ id, tool, project, backend, arguments: input }: Review["call"]): string {
  const { reason, code, others } = scriptOf(input);
  const where = `${project ? ` in ${project.name}` : ""}${backend ? ` on ${backend.product}` : ""}`;
  const parts = [
    visibleLine(`Run ${tool}${where}? To edit it first, run \`rigctl review\` (call ${id}).`),
    reason && `Reason: ${visibleCode(reason.trimEnd()).replaceAll("\n", "\n│ ")}`,
    Object.keys(others).length > 0 && `Arguments: ${rowsOf(visibleLine(JSON.stringify(others)))}`,
    code && visibleCode(code).split("\n").map(rowsOf).join("\n"),
  ];
  return parts.filter(Boolean).join("\n\n");
}
