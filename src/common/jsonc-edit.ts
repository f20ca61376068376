import { createScanner, findNodeAtLocation, type JSONPath, type Node } from "jsonc-parser";
import { invalidFile, type JsoncDocument } from "./jsonc.ts";

// jsonc-parser's own `modify` reformats neighbouring lines and moves their comments, so edits are spliced here.

/** Sets the value at `path`, creating what is missing; an index past a list's end appends. Other bytes stay. */
export function setJsonc(document: JsoncDocument, path: JSONPath, value: unknown): string {
  const { text, root } = document;
  const layout = layoutOf(text);
  if (!root) {
    const gap = /[^\s]$/.test(text) ? layout.eol : "";
    return text + gap + print(nest(path, value), "", layout) + layout.eol;
  }
  let depth = path.length;
  while (!findNodeAtLocation(root, path.slice(0, depth))) depth--;
  const node = findNodeAtLocation(root, path.slice(0, depth)) as Node;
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
  const { text, root } = document;
  const value = root && findNodeAtLocation(root, [...path]);
  const entry = value?.parent?.type === "property" ? value.parent : value;
  const siblings = entry?.parent?.children;
  if (!entry || !siblings) return text;
  const ownComma = commaAfter(text, entry);
  const withoutComma = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, "");
  const lineStart = /(\r?\n)?[ \t]*$/.exec(text.slice(Math.max(0, entry.offset - 200), entry.offset))?.[0] ?? "";
  const aloneOnLine = /^[ \t]*(\r?\n|[\]}])/.test(withoutComma.slice(end(entry), end(entry) + 200));
  const from = entry.offset - (aloneOnLine ? lineStart.length : 0);
  // The line break stays if what precedes it may be a line comment, which would swallow the closing bracket.
  const keepBreak = /^[ \t]*[\]}]/.test(withoutComma.slice(end(entry), end(entry) + 200)) && lineStart.includes("\n");
  const removed = splice(withoutComma, keepBreak ? entry.offset : from, end(entry), "");
  const previous = siblings[siblings.indexOf(entry) - 1];
  const danglingComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  return danglingComma === undefined ? removed : splice(removed, danglingComma, danglingComma + 1, "");
}

interface Layout {
  eol: string;
  step: string;
}

function append(text: string, parent: Node, label: string, value: unknown, layout: Layout): string {
  const last = parent.children?.at(-1);
  const close = end(parent) - 1;
  const outer = indentAt(text, parent.offset);
  const inner =
    last && text.slice(parent.offset, last.offset).includes("\n") ? indentAt(text, last.offset) : outer + layout.step;
  const afterContent = text.slice(0, close).trimEnd().length;
  const trailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const closesOnOwnLine = text.slice(afterContent, close).includes("\n");
  const entry = `${layout.eol}${inner}${label}${print(value, inner, layout)}${trailingComma ? "," : ""}`;
  const added = splice(text, afterContent, afterContent, closesOnOwnLine ? entry : entry + layout.eol + outer);
  return last && !trailingComma ? splice(added, end(last), end(last), ",") : added;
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

function layoutOf(text: string): Layout {
  return { eol: text.includes("\r\n") ? "\r\n" : "\n", step: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  " };
}

function print(value: unknown, indent: string, { eol, step }: Layout): string {
  return JSON.stringify(value, null, step).replaceAll("\n", eol + indent);
}

function indentAt(text: string, offset: number): string {
  return /^[ \t]*/.exec(text.slice(text.lastIndexOf("\n", offset) + 1, offset))?.[0] ?? "";
}

const end = (node: Node): number => node.offset + node.length;

function splice(text: string, from: number, to: number, insert: string): string {
  return text.slice(0, from) + insert + text.slice(to);
}
