import type { VNode } from "preact";
import { failureOf, type LoggedCall } from "../../common/review/call-log/format.ts";
import { elapsed } from "../../common/review/elapsed.ts";
import { languageOf, scriptOf } from "../../common/review/script.ts";
import { visibleLine } from "../../common/visible.ts";
import { useFetched } from "../api.ts";
import { Badge, clock, Facts, Notice, Reason } from "../parts/basics.tsx";
import { Code, OtherArguments } from "../parts/code.tsx";
import { Icon } from "../parts/icon.tsx";

const PICTURE = /^image\/(png|jpeg|gif|webp)$/;

export function LoggedCallCard({ id }: { id: string }): VNode | null {
  const { value: call, failure } = useFetched<LoggedCall>(`call?id=${encodeURIComponent(id)}`);
  if (failure) return <Notice tone="bad">{visibleLine(failure)}</Notice>;
  if (!call) return null;
  const script = scriptOf(call.arguments ?? {});
  const error = failureOf(call);
  const pictures = (call.images ?? []).filter(({ mimeType }) => PICTURE.test(mimeType));
  return (
    <article class="card call" aria-label="The logged call">
      <header>
        <h2>{visibleLine(call.tool)}</h2>
        <Badge word={call.class} />
        <span class="id">{visibleLine(call.id)}</span>
        <a href="#log" aria-label="Close">
          <Icon name="close" />
        </a>
      </header>
      <Reason text={script.reason} />
      <Facts
        facts={[
          ["Agent", call.agent, call.share ? `through the share ${call.share}` : `pid ${call.pid}`],
          ["Project", call.project],
          ["Backend", call.backend, call.why],
          ["Time", clock(call.time), elapsed(call.durationMs)],
          ["Decision", call.edited ? `${call.decision} with edits` : call.decision, call.by],
          ["Outcome", call.outcome],
        ]}
      />
      {error && <Code title="error" text={error} language="plaintext" />}
      {script.codeKey && (
        <Code title={script.codeKey} text={script.code ?? ""} language={languageOf(call.tool, script)} />
      )}
      <OtherArguments others={script.others} />
      {call.diff && <Code title="your edit" text={call.diff} language="diff" />}
      {!error && call.output && <Code title="output" text={call.output} language="plaintext" />}
      {pictures.map(({ mimeType, data }, index) => (
        <img key={index} class="picture" src={`data:${mimeType};base64,${data}`} alt={`Screenshot ${index + 1}`} />
      ))}
      {!call.arguments && (
        <p class="hint">
          {call.hasDetails
            ? "Its script and output are no longer in the log."
            : "The log keeps no arguments or results for this kind of call."}
        </p>
      )}
    </article>
  );
}
