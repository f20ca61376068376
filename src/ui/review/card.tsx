import type { VNode } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../common/errors.ts";
import type { Approved, PageCall } from "../../common/review/page-state.ts";
import { editableText, languageOf, scriptOf, withLineFeeds } from "../../common/review/script.ts";
import { visible, visibleLine } from "../../common/visible.ts";
import { type Live, post } from "../api.ts";
import { useKeys } from "../keys.ts";
import { Badge, clock, Facts, Notice, Reason, shortPath } from "../parts/basics.tsx";
import { Code, OtherArguments } from "../parts/code.tsx";
import { AnswerBar, type Verb } from "./answer-bar.tsx";
import { useSight } from "./sight.ts";
import { BackendGone, Gone } from "./standing.tsx";

/** What the user has typed for a call. */
export interface CardDraft {
  readonly edited?: string;
  readonly message?: string;
}

export interface Answered extends Approved {
  readonly call: PageCall;
  readonly verb: Verb;
}

interface CardProps {
  call: PageCall;
  waits: boolean;
  live: Live;
  draft: CardDraft;
  onDraft(change: CardDraft): void;
  onAnswered(answered: Answered): void;
  onLeave(next: PageCall | undefined): void;
}

/** Blank lines show nothing of a script, unless it has no others. */
function linesToSee(card: Element | null): Element[] {
  const lines = [...(card?.querySelectorAll(".line") ?? [])];
  const written = lines.filter((line) => line.textContent?.trim());
  return written.length > 0 ? written : lines;
}

export function ReviewCard({ call, waits, live, draft, onDraft, onAnswered, onLeave }: CardProps): VNode {
  const script = scriptOf(call.arguments);
  // The daemon gives an edit the script's own line ends again.
  const submitted = withLineFeeds(editableText(call.arguments));
  const { edited, message = "" } = draft;
  const text = edited ?? submitted;
  const [sending, setSending] = useState(false);
  const [failure, setFailure] = useState("");
  const body = useRef<HTMLDivElement>(null);
  const editor = useRef<HTMLTextAreaElement>(null);
  const sight = useSight(() => linesToSee(body.current), waits && !live.outage);
  // So that the keys which scroll reach it.
  useLayoutEffect(() => body.current?.focus(), []);
  useKeys({ e: () => editor.current?.focus() });

  const answer = (verb: Verb, allow: boolean): void => {
    setSending(true);
    setFailure("");
    post<Approved>(verb, { id: call.id, backend: call.backend, edited, message, allow }).then(
      (result) => onAnswered({ ...result, call, verb }),
      (error) => {
        setFailure(messageOf(error));
        setSending(false);
      },
    );
  };

  return (
    <article class="card in-review" aria-label="The call in review">
      <div class="call" ref={body} tabIndex={-1}>
        <header>
          <h2>{visibleLine(call.tool)}</h2>
          <Badge word={call.class} />
          <span class="id">{call.id}</span>
        </header>
        <Reason text={call.reason} />
        <Facts
          facts={[
            ["Agent", call.agent, call.share && `through the share ${call.share}`],
            ["Project", call.project, shortPath(call.projectPath, live.userHome)],
            ["Backend", call.product || "rig", call.backend],
            ["Waiting since", clock(call.startedAt), `held by ${call.askedBy}`],
          ]}
        />
        {visible(text) !== text && (
          <Notice tone="warn">
            This text has invisible characters, which can disguise what code does. They are spelt out and marked here,
            and run as they are.
          </Notice>
        )}
        <Code
          title={script.codeKey ?? "arguments"}
          text={text}
          language={languageOf(call.tool, script)}
          onEdit={(now) => onDraft({ edited: now === submitted ? undefined : now })}
          editor={editor}
        >
          {edited === undefined ? (
            <span class="hint">
              <kbd>e</kbd> edit
            </span>
          ) : (
            <button type="button" class="quiet" onClick={() => onDraft({ edited: undefined })}>
              Undo my edits
            </button>
          )}
        </Code>
        {script.codeKey && <OtherArguments others={script.others} />}
      </div>
      <AnswerBar
        call={call}
        live={live}
        ready={sight === "settled" && !sending}
        edited={edited !== undefined}
        message={message}
        onMessage={(now) => onDraft({ message: now })}
        onAnswer={answer}
      >
        {sight === "unseen" && <p class="hint">Scroll to the code to answer.</p>}
        {failure && <Notice tone="bad">{visibleLine(failure)}</Notice>}
        {waits ? (
          <BackendGone call={call} live={live} />
        ) : (
          !sending && <Gone call={call} live={live} onLeave={onLeave} />
        )}
      </AnswerBar>
    </article>
  );
}
