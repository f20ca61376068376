import type { ComponentChildren, Ref, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { lineCount, visibleCode } from "../../common/script.ts";
import { highlight, type Syntax } from "./highlight.ts";

/** More lines than this are shown as one block without numbers, which a browser lays out much faster. */
const MAX_NUMBERED_LINES = 5000;

interface CodeProps {
  title: string;
  text: string;
  language: Syntax;
  /** Buttons for the title bar. */
  children?: ComponentChildren;
  /** Makes it editable. */
  onEdit?: (text: string) => void;
  editor?: Ref<HTMLTextAreaElement>;
}

/** Numbered, highlighted text. Long lines wrap and nothing scrolls inside it, so no part can be out of sight. */
export function Code({ title, text, language, children, onEdit, editor }: CodeProps): VNode {
  const lines = lineCount(text);
  const editable = onEdit !== undefined;
  const rows = useMemo(() => {
    const shown = visibleCode(editable ? text : text.replace(/\n$/, ""));
    if (lines > MAX_NUMBERED_LINES) return <div class="line unnumbered">{`${shown}\n`}</div>;
    return highlight(shown, language).map((tokens, index) => (
      <div class="line" key={index}>
        {tokens.map(({ text, kind }, at) => (
          <span key={at} class={kind}>
            {text}
          </span>
        ))}
      </div>
    ));
  }, [text, language, editable]);
  return (
    <section class="code" aria-label={title}>
      <header>
        <h3>{title}</h3>
        <span>{lines === 1 ? "1 line" : `${lines} lines`}</span>
        {children}
      </header>
      <div class="text">
        <div class="lines" aria-hidden={editable}>
          {rows}
        </div>
        {/* Transparent, over the highlighted copy. */}
        {onEdit && (
          <textarea
            ref={editor}
            aria-label={`Edit ${title}`}
            value={text.replaceAll("\r\n", "\n")}
            spellcheck={false}
            autocapitalize="off"
            onInput={({ currentTarget }) => onEdit(currentTarget.value)}
          />
        )}
      </div>
    </section>
  );
}

export function OtherArguments({ others }: { others: object }): VNode | null {
  return Object.keys(others).length === 0 ? null : (
    <Code title="arguments" text={JSON.stringify(others, null, 2)} language="json" />
  );
}
