import hljs from "highlight.js/lib/core";
import bash from "highlight.js/lib/languages/bash";
import diff from "highlight.js/lib/languages/diff";
import json from "highlight.js/lib/languages/json";
import kotlin from "highlight.js/lib/languages/kotlin";
import typescript from "highlight.js/lib/languages/typescript";
import type { Language } from "../../common/review/script.ts";

/** Some grammars take quadratic time, so a longer text stays plain. */
const MAX_HIGHLIGHTED_LENGTH = 20_000;

for (const [name, grammar] of Object.entries({ bash, diff, json, kotlin, typescript }))
  hljs.registerLanguage(name, grammar);

export type HighlightLanguage = Language | "diff";

export interface Token {
  readonly text: string;
  readonly kind?: string;
}

/** Each line as coloured pieces of text. The highlighter's markup is only read, and never enters the page. */
export function highlight(text: string, language: HighlightLanguage): Token[][] {
  const plain = language === "plaintext" || text.length > MAX_HIGHLIGHTED_LENGTH;
  const lines: Token[][] = [[]];
  for (const { text: piece, kind } of plain ? [{ text }] : tokensOf(text, language)) {
    for (const [index, part] of piece.split("\n").entries()) {
      if (index > 0) lines.push([]);
      if (part !== "") lines.at(-1)?.push({ text: part, kind });
    }
  }
  return lines;
}

function tokensOf(text: string, language: string): Token[] {
  const { value } = hljs.highlight(text, { language, ignoreIllegals: true });
  const marked = new DOMParser().parseFromString(`<div>${value}</div>`, "text/html");
  const walker = marked.createTreeWalker(marked.body, NodeFilter.SHOW_TEXT);
  const tokens: Token[] = [];
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    tokens.push({ text: node.nodeValue ?? "", kind: node.parentElement?.classList[0] });
  }
  // The reviewer must see exactly what will run, whatever a grammar does.
  return tokens.map((token) => token.text).join("") === text ? tokens : [{ text }];
}
