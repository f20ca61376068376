import { createHash } from "node:crypto";
import type { Node } from "web-tree-sitter";
import { GRAMMARS, type Grammar, ownerOf } from "./grammars.ts";
import type { Workspace } from "./workspace.ts";

export interface Splice {
  file: string;
  start: number;
  end: number;
  text: string;
}

export interface Declaration {
  /** `project:file:line:column`, which `--replay` takes. */
  id: string;
  name: string;
  kind: string;
  file: string;
  line: number;
  offset: number;
  /** The edit that gives a function one more required parameter. */
  addParameter?: Splice;
}

/** Parameters outnumber all else, and are the easiest to rename. */
const PARAMETER_SHARE = 0.1;

function parameterSplice(file: string, name: Node, grammar: Grammar): Splice | undefined {
  const list = ownerOf(name)?.childForFieldName("parameters");
  if (!list || !grammar.parameter) return undefined;
  // It goes first, since nothing may follow a variadic parameter, and nothing required an optional one.
  const [first, added] = [list.firstNamedChild, grammar.parameter(list)];
  const at = (start: number, text: string, end = start): Splice => ({ file, start, end, text });
  if (!first) return at(list.startIndex + 1, added);
  if (first.text === "void") return at(first.startIndex, added, first.endIndex);
  if (/^(this\b|(&('\w+)? ?)?(mut )?self\b)/.test(first.text)) return at(first.endIndex, `, ${added}`);
  return at(first.startIndex, `${added}, `);
}

function declarationsIn(workspace: Workspace, file: string): Declaration[] {
  const { project, reader } = workspace;
  const grammar = GRAMMARS[project.language];
  return reader.parse(file, workspace.read(file), (root) => {
    const found = new Map<number, Declaration>();
    // Where two patterns match, the earlier one is the more exact.
    const captures = reader.query.captures(root).sort((a, b) => a.patternIndex - b.patternIndex);
    for (const { name: kind, node } of captures) {
      if (kind.startsWith("_") || found.has(node.startIndex) || grammar.fixed.test(node.text)) continue;
      if (grammar.skips?.(node) || project.fixed?.test(node.text)) continue;
      // What the parser made of code that it did not understand may be no declaration at all.
      if (node.parent?.hasError && !node.parent.childForFieldName("body")) continue;
      const { row, column } = node.startPosition;
      found.set(node.startIndex, {
        id: `${project.name}:${file}:${row + 1}:${column + 1}`,
        name: node.text,
        kind,
        file,
        line: row + 1,
        offset: node.startIndex,
        addParameter: /function|method/.test(kind) ? parameterSplice(file, node, grammar) : undefined,
      });
    }
    return [...found.values()];
  });
}

export function declarationsOf(workspace: Workspace): Declaration[] {
  const files = workspace.files.filter((file) => workspace.project.sources.test(file));
  return files.flatMap((file) => declarationsIn(workspace, file));
}

/** In the seed's order. A longer draw begins with the shorter one. */
export function shuffled(declarations: readonly Declaration[], seed: string): Declaration[] {
  const parameters = declarations.filter(({ kind }) => kind === "parameter").length;
  const odds = (PARAMETER_SHARE / (1 - PARAMETER_SHARE)) * ((declarations.length - parameters) / parameters);
  return declarations
    .map((declaration) => ({ declaration, hash: createHash("sha256").update(`${seed} ${declaration.id}`).digest() }))
    .filter(({ declaration, hash }) => declaration.kind !== "parameter" || hash.readUInt32BE(8) / 2 ** 32 < odds)
    .sort((a, b) => a.hash.compare(b.hash))
    .map(({ declaration }) => declaration);
}

/** In the old name's case style, and spelled nowhere in the project. */
export function freshName(workspace: Workspace, name: string): string {
  const isSnake = /[a-z]_[a-z]/.test(name) || (GRAMMARS[workspace.project.language].snakeCase && !/[A-Z]/.test(name));
  const suffix = /^[^a-z]{2,}$/.test(name) ? "_ALT" : isSnake ? "_alt" : "Alt";
  let fresh = name + suffix;
  while (workspace.spells(fresh)) fresh += suffix;
  return fresh;
}
