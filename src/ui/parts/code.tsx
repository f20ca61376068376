import type { ComponentChildren, Ref, VNode } from "preact";
import { useMemo } from "preact/hooks";
import { lineCount, withLineFeeds } from "../../common/review/script.ts";
import { type HighlightLanguage, highlight } from "./highlight.ts";
import { readField, splitAtStandIns, withStandIns } from "./stand-ins.ts";

/** More lines than this are shown as one block without numbers, which a browser lays out much faster. */
const MAX_NUMBERED_LINES = 5000;
const RIGHT_TO_LEFT_WORD = /((?:(?=\p{L})[\p{scx=Hebrew}\p{scx=Arabic}\p{scx=Syriac}\p{scx=Thaana}]\p{M}*)+)/u;

interface CodeProps {
  title: string;
  text: string;
  language: HighlightLanguage;
  /** Buttons for the title bar. */
  children?: ComponentChildren;
  /** Makes it editable. The text's lines must then end in line feeds, as a text field's do. */
  onEdit?: (text: string) => void;
  editor?: Ref<HTMLTextAreaElement>;
}

/** Code is drawn in its stored order. Only the letters within such a word run from the right. */
function withWords(text: string): ComponentChildren {
  return text.split(RIGHT_TO_LEFT_WORD).map((part, at) => (at % 2 ? <bdi key={at}>{part}</bdi> : part));
}

function spelt(text: string): ComponentChildren {
  return splitAtStandIns(text).map((part, at) => (at % 2 ? <mark key={at}>{part}</mark> : withWords(part)));
}

/** Numbered, highlighted text. Long lines wrap and nothing scrolls inside it, so no part can be out of sight. */
export function Code({ title, text, language, children, onEdit, editor }: CodeProps): VNode {
  const lines = lineCount(text);
  const editable = onEdit !== undefined;
  const rows = useMemo(() => {
    const shown = editable ? text : withLineFeeds(text).replace(/\n$/, "");
    if (lines > MAX_NUMBERED_LINES) return <div class="line unnumbered">{spelt(`${shown}\n`)}</div>;
    return highlight(shown, language).map((tokens, index) => (
      <div class="line" key={index}>
        {tokens.map(({ text, kind }, at) => (
          <span key={at} class={kind}>
            {spelt(text)}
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
            value={withStandIns(text)}
            spellcheck={false}
            autocapitalize="off"
            onInput={({ currentTarget }) => onEdit(readField(currentTarget))}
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
