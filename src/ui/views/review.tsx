import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { PageCall } from "../../common/review/page-state.ts";
import { visibleLine } from "../../common/visible.ts";
import type { Live } from "../api.ts";
import { stepKeys, useKeys } from "../keys.ts";
import { Empty, Heading, Notice } from "../parts/basics.tsx";
import { type Answered, type CardDraft, ReviewCard } from "../review/card.tsx";
import { useShownCall } from "../review/shown-call.ts";
import { useStored } from "../stored.ts";

function Receipt({ call, verb, released, failure }: Answered): VNode {
  return (
    <Notice tone={failure ? "bad" : verb === "approve" ? "good" : "plain"}>
      <span>
        {verb === "approve" ? "Approved" : "Rejected"} <a href={`#log/${encodeURIComponent(call.id)}`}>{call.id}</a>,{" "}
        {visibleLine(`${call.tool} from ${call.agent}`)}.{" "}
        {released && <a href="#overview">The tool is allowed there for an hour.</a>}
        {failure && `The tool was not allowed: ${visibleLine(failure)}`}
      </span>
    </Notice>
  );
}

export function ReviewView({ live, active }: { live: Live; active: boolean }): VNode | null {
  const [answered, setAnswered] = useState<Answered>();
  // The queue that the page has may be older than its own answer.
  const waiting = live.waiting.filter((each) => each !== answered?.call && !answered?.released?.includes(each.id));
  const { call, waits, opening, open } = useShownCall(waiting, active);
  const [drafts, setDrafts] = useStored<Record<string, CardDraft | undefined>>("drafts", {});
  const onCard = useRef(call);
  onCard.current = call;
  useKeys(active ? stepKeys(waiting, call ? waiting.indexOf(call) : -1, open) : {});
  useEffect(() => {
    document.querySelector(".reviewing [aria-current=true]")?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [call]);
  if (!active) return null;

  const onAnswered = (now: Answered): void => {
    setAnswered(now);
    setDrafts((all) => ({ ...all, [now.call.fingerprint]: undefined }));
    if (onCard.current?.id === now.call.id) open(undefined);
  };
  const entry = (each: PageCall): VNode => (
    <button type="button" key={each.id} aria-current={each === call} onClick={() => open(each)}>
      <strong>{visibleLine(each.tool)}</strong>
      <span>{visibleLine([each.agent, each.project].filter(Boolean).join(" · "))}</span>
      {each.reason && <span class="why">{visibleLine(each.reason.slice(0, 200).replace(/\s+/g, " "))}</span>}
    </button>
  );
  return (
    <div class="view reviewing">
      <Heading title="Review">Nothing here reaches an IDE until you approve it.</Heading>
      {answered && <Receipt {...answered} />}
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
            key={`${opening} ${call.fingerprint}`}
            call={call}
            waits={waits}
            live={{ ...live, waiting }}
            draft={drafts[call.fingerprint] ?? {}}
            onDraft={(change) =>
              setDrafts((all) => ({ ...all, [call.fingerprint]: { ...all[call.fingerprint], ...change } }))
            }
            onAnswered={onAnswered}
            onLeave={open}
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
