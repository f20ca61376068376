import type { VNode } from "preact";
import { useLayoutEffect, useState } from "preact/hooks";
import { visibleLine } from "../../common/visible.ts";
import type { WaitingCall } from "../../common/waiting-call.ts";
import type { Live } from "../api.ts";
import { stepKeys, useKeys } from "../keys.ts";
import { Empty, Heading } from "../parts/basics.tsx";
import { ReviewCard } from "./review-card.tsx";

export function ReviewView({ live, active }: { live: Live; active: boolean }): VNode | null {
  const { waiting } = live;
  const [chosenId, choose] = useState<string>();
  const [drafts, setDrafts] = useState<Record<string, string | undefined>>({});
  const at = Math.max(
    0,
    waiting.findIndex(({ id }) => id === chosenId),
  );
  const call = waiting[at];
  useLayoutEffect(() => choose(call?.id), [call?.id]);
  useKeys(active ? stepKeys(waiting, at, ({ id }) => choose(id)) : {});
  if (!active) return null;
  const entry = ({ id, tool, agent, project, reason }: WaitingCall): VNode => (
    <button type="button" key={id} aria-current={id === call?.id} onClick={() => choose(id)}>
      <strong>{visibleLine(tool)}</strong>
      <span>{visibleLine([agent, project].filter(Boolean).join(" · "))}</span>
      {reason && <span>{visibleLine(reason.slice(0, 200))}</span>}
    </button>
  );
  return (
    <div class="view">
      <Heading title="Review">Nothing here reaches an IDE until you approve it.</Heading>
      {call ? (
        <div class="split">
          <nav class="choices" aria-label="Waiting calls">
            {waiting.map(entry)}
            {waiting.length > 1 && (
              <p class="hint">
                <kbd>j</kbd> <kbd>k</kbd> next and previous
              </p>
            )}
          </nav>
          <ReviewCard
            key={`${call.id} ${call.backend}`}
            call={call}
            live={live}
            draft={drafts[call.id]}
            onDraft={(text) => setDrafts({ ...drafts, [call.id]: text })}
          />
        </div>
      ) : (
        <Empty icon="review" title="Nothing waits for review">
          When an agent wants to run code in an IDE, its call appears here. Earlier ones are in the{" "}
          <a href="#log">log</a>.
        </Empty>
      )}
    </div>
  );
}
