import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../common/errors.ts";
import { editableText, languageOf, scriptOf, visibleCode } from "../../common/script.ts";
import { visibleLine } from "../../common/visible.ts";
import type { WaitingCall } from "../../common/waiting-call.ts";
import { type Live, post } from "../api.ts";
import { useKeys } from "../keys.ts";
import { Badge, clock, Facts, Notice, shortPath } from "../parts/basics.tsx";
import { Code, OtherArguments } from "../parts/code.tsx";

/** A call that has only just appeared cannot be answered, so a click meant for the last one never lands on it. */
const SETTLE_MS = 700;

interface CardProps {
  call: WaitingCall;
  live: Live;
  /** The user's version of the text, if they have touched it. */
  draft: string | undefined;
  onDraft(text: string | undefined): void;
}

export function ReviewCard({ call, live, draft, onDraft }: CardProps): VNode {
  const script = scriptOf(call.arguments);
  const submitted = editableText(call.arguments);
  const text = draft ?? submitted;
  const edited = text === submitted ? undefined : text;
  const hides = visibleCode(text) !== text.replaceAll("\r\n", "\n");
  const [ready, setReady] = useState(false);
  const [message, setMessage] = useState("");
  const [failure, setFailure] = useState("");
  const editor = useRef<HTMLTextAreaElement>(null);
  const messageField = useRef<HTMLInputElement>(null);
  useEffect(() => {
    const timer = setTimeout(() => setReady(true), SETTLE_MS);
    return () => clearTimeout(timer);
  }, []);

  const answer = (verb: "approve" | "reject"): void => {
    if (!ready) return;
    setReady(false);
    post(verb, { id: call.id, backend: call.backend, edited, message }).catch((error) => {
      setFailure(messageOf(error));
      setReady(true);
    });
  };
  useKeys({
    // In the field for a rejection's message, it must not mean the opposite.
    Submit: () => answer(document.activeElement === messageField.current ? "reject" : "approve"),
    e: () => editor.current?.focus(),
    r: () => messageField.current?.focus(),
  });

  return (
    <article class="card call" aria-label="The call in review">
      <header>
        <h2>{visibleLine(call.tool)}</h2>
        <Badge word={call.class} />
        <span class="id">{call.id}</span>
      </header>
      {call.reason && <p class="reason">{visibleLine(call.reason)}</p>}
      <Facts
        facts={[
          ["Agent", call.agent, call.share && `through the share ${call.share}`],
          ["Project", call.project, shortPath(call.projectPath, live.userHome)],
          ["Backend", call.product || "rig", call.backend],
          ["Waiting since", clock(call.startedAt), `held by ${call.askedBy}`],
        ]}
      />
      {hides && (
        <Notice tone="warn">
          <span>
            This text has invisible characters, shown here as <code>{"\\u{…}"}</code>. They can disguise what code does.
          </span>
          <button type="button" onClick={() => onDraft(visibleCode(text))}>
            Replace them with these escapes
          </button>
        </Notice>
      )}
      <Code
        title={script.codeKey ?? "arguments"}
        text={text}
        language={languageOf(call.tool, script)}
        onEdit={hides ? undefined : onDraft}
        editor={editor}
      >
        {edited !== undefined && (
          <button type="button" class="quiet" onClick={() => onDraft(undefined)}>
            Undo my edits
          </button>
        )}
        {edited === undefined && !hides && (
          <span class="hint">
            <kbd>e</kbd> edit
          </span>
        )}
      </Code>
      {script.codeKey && <OtherArguments others={script.others} />}
      <form
        class="answer"
        onSubmit={(event) => {
          event.preventDefault();
          answer("reject");
        }}
      >
        {failure && <Notice tone="bad">{visibleLine(failure)}</Notice>}
        {!live.canApprove && (
          <Notice tone="warn">
            <span>
              To approve here, start <code>rigctl ui</code> from a terminal.
            </span>
          </Notice>
        )}
        <input
          ref={messageField}
          aria-label="Message for the agent"
          placeholder="To reject, tell the agent why (r)"
          value={message}
          onInput={({ currentTarget }) => setMessage(currentTarget.value)}
        />
        <button type="submit" class="danger" disabled={!ready}>
          Reject
        </button>
        <button type="button" class="primary" disabled={!ready || !live.canApprove} onClick={() => answer("approve")}>
          {edited === undefined ? "Approve" : "Approve with edits"} <kbd>Ctrl ↵</kbd>
        </button>
      </form>
    </article>
  );
}
