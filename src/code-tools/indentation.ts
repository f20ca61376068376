import type { FormattingOptions } from "vscode-languageserver-protocol";

/** The indentation that a file mostly uses. LSP makes the client choose one, and any other would rewrite every line. */
export function indentationOf(text: string): FormattingOptions {
  const votes = new Map<string, number>();
  let previous = "";
  // A block comment's lines are one space off.
  for (const [indent] of text.matchAll(/^[ \t]*(?=[^\s*])/gm)) {
    const step = indent.startsWith(previous) ? indent.slice(previous.length) : "";
    if (/^(\t| {2,8})$/.test(step)) votes.set(step, (votes.get(step) ?? 0) + 1);
    previous = indent;
  }
  const [[step] = ["  "]] = [...votes].sort((a, b) => b[1] - a[1]);
  return step === "\t" ? { insertSpaces: false, tabSize: 4 } : { insertSpaces: true, tabSize: step.length };
}
