import { createScanner, type JSONPath, type Node } from "jsonc-parser";
import { invalidFile, type JsoncDocument, lineBreakOf } from "./jsonc.ts";

// jsonc-parser's own `modify` reformats neighbouring lines and moves their comments, so edits are spliced here.

const LINE_BREAK = /[\r\n]/;

/** Sets the value at `path`, creating what is missing; an index past a list's end appends. Other bytes stay. */
export function setJsonc(document: JsoncDocument, path: JSONPath, value: unknown): string {
  const { text, root } = document;
  const layout = layoutOf(text);
  if (!root) {
    const gap = lineBefore(text, text.length).trim() === "" ? "" : layout.eol;
    return text + gap + print(nest(path, value), "", layout) + layout.eol;
  }
  let depth = path.length;
  while (!document.nodeAt(path.slice(0, depth))) depth--;
  const node = document.nodeAt(path.slice(0, depth)) as Node;
  const [key, ...below] = path.slice(depth);
  if (key === undefined) return splice(text, node.offset, end(node), print(value, indentAt(text, node.offset), layout));
  const expected = typeof key === "string" ? "object" : "array";
  if (node.type !== expected) {
    const name = path.slice(0, depth).join(".") || "the top level";
    throw invalidFile(document.file, document.lineOf(path), `${name} should be an ${expected}.`);
  }
  return append(text, node, typeof key === "string" ? `${JSON.stringify(key)}: ` : "", nest(below, value), layout);
}

/** Removes the member or item at `path`, if there is one, and its comma. Other bytes stay. */
export function removeJsonc(document: JsoncDocument, path: JSONPath): string {
  const { text } = document;
  const value = document.nodeAt(path);
  const entry = value?.parent?.type === "property" ? value.parent : value;
  const siblings = entry?.parent?.children;
  if (!entry?.parent || !siblings) return text;
  const ownComma = commaAfter(text, entry);
  const withoutComma = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, "");
  const close = end(entry.parent) - (ownComma === undefined ? 1 : 2);
  const before = text.slice(entry.parent.offset + 1, entry.offset);
  const after = withoutComma.slice(end(entry), close);
  if ((before + after).trim() === "") return splice(withoutComma, entry.parent.offset + 1, close, "");
  const removed = splice(withoutComma, entry.offset - gapToRemove(before, after), end(entry), "");
  const previous = siblings[siblings.indexOf(entry) - 1];
  const danglingComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return danglingComma === undefined ? removed : splice(removed, danglingComma, danglingComma + 1, "");
}

/** How much of the space before an entry goes with it: its line, if nothing else is on that line. */
function gapToRemove(before: string, after: string): number {
  const gap = before.slice(before.trimEnd().length);
  if (!LINE_BREAK.test(gap)) return gap.length;
  // The break stays for whatever follows on the line, or a line comment above would swallow it.
  if (!/^[ \t]*[\r\n]/.test(after)) return 0;
  const indent = lineBefore(gap, gap.length);
  return indent.length + (gap.endsWith(`\r\n${indent}`) ? 2 : 1);
}

interface JsonLayout {
  eol: string;
  step: string;
}

function append(text: string, parent: Node, label: string, value: unknown, layout: JsonLayout): string {
  const last = parent.children?.at(-1);
  const close = end(parent) - 1;
  const afterContent = text.slice(0, close).trimEnd().length;
  const lineEnd = text.slice(afterContent, close).search(LINE_BREAK);
  const ownComma = last && commaAfter(text, last) !== undefined ? "," : "";
  const outer = indentAt(text, parent.offset);
  const isLaidOut = last && LINE_BREAK.test(text.slice(parent.offset, last.offset));
  const inner = isLaidOut ? indentAt(text, last.offset) : outer + layout.step;
  const onOwnLine = `${layout.eol}${inner}${label}${print(value, inner, layout)}${ownComma}`;
  const added =
    lineEnd >= 0
      ? splice(text, afterContent + lineEnd, afterContent + lineEnd, onOwnLine)
      : afterContent === parent.offset + 1
        ? splice(text, afterContent, afterContent, onOwnLine + layout.eol + outer)
        : splice(text, afterContent, afterContent, ` ${label}${JSON.stringify(value)}${ownComma}`);
  return last && !ownComma ? splice(added, end(last), end(last), ",") : added;
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(end(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function nest(path: JSONPath, value: unknown): unknown {
  return path.reduceRight((inner, key) => (typeof key === "string" ? { [key]: inner } : [inner]), value);
}

function layoutOf(text: string): JsonLayout {
  return { eol: lineBreakOf(text), step: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  " };
}

function print(value: unknown, indent: string, { eol, step }: JsonLayout): string {
  return JSON.stringify(value, null, step).replaceAll("\n", eol + indent);
}

function lineBefore(text: string, offset: number): string {
  const head = text.slice(0, offset);
  return head.slice(Math.max(head.lastIndexOf("\n"), head.lastIndexOf("\r")) + 1);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(lineBefore(text, offset))?.[0] ?? "";
}

const end = (node: Node): number => node.offset + node.length;

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
