import type { ComponentChildren, VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { exactScope } from "../../common/review/exact-scope.ts";
import type { PageCall } from "../../common/review/page-state.ts";
import { visibleLine } from "../../common/visible.ts";
import type { Live } from "../api.ts";
import { useKeys } from "../keys.ts";
import { Notice } from "../parts/basics.tsx";

export type Verb = "approve" | "reject";

/** What ticking the box does, with the calls that it would release at once. */
function AllowanceTerms({ call, live, ticked }: { call: PageCall; live: Live; ticked: boolean }): VNode {
  const scope = JSON.stringify(exactScope(call));
  const released = live.waiting.filter((each) => each.id !== call.id && JSON.stringify(exactScope(each)) === scope);
  const whom = call.share ? `the agents of the share ${visibleLine(call.share)}` : "all your agents";
  return (
    <>
      Also allow this tool{" "}
      {call.project && (
        <>
          in <bdi>{visibleLine(call.project)}</bdi>{" "}
        </>
      )}
      for an hour, for {whom}.{" "}
      {ticked && <strong>Such calls then run unseen, also those that already wait: {released.length} now.</strong>}
    </>
  );
}

interface BarProps {
  call: PageCall;
  live: Live;
  ready: boolean;
  edited: boolean;
  message: string;
  onMessage(message: string): void;
  onAnswer(verb: Verb, allow: boolean): void;
  /** Notices. */
  children: ComponentChildren;
}

export function AnswerBar({ call, live, ready, edited, message, onMessage, onAnswer, children }: BarProps): VNode {
  const [allow, setAllow] = useState(false);
  const [begun, setBegun] = useState(false);
  const field = useRef<HTMLInputElement>(null);
  // Once a rejection is begun the chord cannot approve, wherever the focus goes. Its label moves along.
  const rejecting = begun || message !== "";
  const watchFocus = { onFocus: () => setBegun(true), onBlur: () => setBegun(false) };
  const answer = (verb: Verb): void => {
    if (ready && (verb === "reject" || live.canApprove)) onAnswer(verb, allow);
  };
  useKeys({ Submit: () => answer(rejecting ? "reject" : "approve"), r: () => field.current?.focus() });
  return (
    <form
      class="answer"
      onSubmit={(event) => {
        event.preventDefault();
        answer("reject");
      }}
    >
      {children}
      {!live.canApprove && (
        <Notice tone="warn">
          <span>
            To approve here, start <code>rigctl ui</code> from a terminal.
          </span>
        </Notice>
      )}
      {live.canApprove && exactScope(call) && (
        <label>
          <input type="checkbox" checked={allow} onChange={({ currentTarget }) => setAllow(currentTarget.checked)} />
          <AllowanceTerms call={call} live={live} ticked={allow} />
        </label>
      )}
      <input
        ref={field}
        aria-label="Message for the agent"
        placeholder="To reject, tell the agent why (r)"
        value={message}
        onInput={({ currentTarget }) => onMessage(currentTarget.value)}
        {...watchFocus}
      />
      <button type="submit" class="danger" disabled={!ready} {...watchFocus}>
        Reject {rejecting && <kbd>Ctrl ↵</kbd>}
      </button>
      <button type="button" class="primary" disabled={!ready || !live.canApprove} onClick={() => answer("approve")}>
        Approve{edited && " with edits"}
        {allow && " and allow"} {!rejecting && <kbd>Ctrl ↵</kbd>}
      </button>
    </form>
  );
}
