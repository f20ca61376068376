import { eachPaced } from "../tree/pace.ts";
import { type Framework, piecesOf } from "./markup.ts";

async function codeIn(text: string, framework: Framework): Promise<string> {
  const parts: string[] = [];
  let [end, separator] = [0, ""];
  const blankUpTo = (start: number): void => {
    const blanks = text.slice(end, start).replace(/[^\r\n]+/g, (line) => " ".repeat(line.length));
    parts.push(separator ? blanks.replace(" ", separator) : blanks);
  };
  await eachPaced(piecesOf(text, framework), (piece) => {
    if (piece.start < end) return;
    blankUpTo(piece.start);
    parts.push(piece.text);
    [end, separator] = [piece.start + piece.text.length, piece.separator];
  });
  blankUpTo(text.length);
  return parts.join("").slice(0, text.length);
}

/** By extension: a component's text with the same length and lines, in which only TypeScript remains. */
export const components: Readonly<Record<string, (text: string) => Promise<string>>> = {
  ".vue": (text) => codeIn(text, "vue"),
  ".svelte": (text) => codeIn(text, "svelte"),
  ".astro": (text) => codeIn(text, "astro"),
};
