import type { Node, Tree } from "web-tree-sitter";
import type { Range } from "../provider.ts";
import type { SourceText } from "../text.ts";

/** The way from one token up to the root of its syntax tree. Level 0 is the token. */
export class SyntaxPath {
  readonly nodes: Node[] = [];
  readonly types: string[] = [];
  private readonly fields: string[] = [];

  constructor(
    tree: Tree,
    readonly offset: number,
    readonly name: string,
    readonly file: string,
    readonly source: SourceText,
  ) {
    const cursor = tree.walk();
    do {
      this.nodes.push(cursor.currentNode);
      this.types.push(cursor.nodeType);
      this.fields.push(cursor.currentFieldName ?? "");
    } while (cursor.gotoFirstChildForIndex(offset) && cursor.startIndex <= offset);
    cursor.delete();
    for (const list of [this.nodes, this.types, this.fields]) list.reverse();
  }

  get token(): Node {
    return this.nodes[0] as Node;
  }

  /** Where a node stands in its parent, as `parent_type.field`. The field may be empty. */
  slot(level = 0): string {
    return `${this.types[level + 1]}.${this.fields[level]}`;
  }

  /** The level of the nearest node of one of these types, from `from` up; -1 if there is none. */
  levelOf(types: readonly string[], from = 0): number {
    return this.types.findIndex((type, level) => level >= from && types.includes(type));
  }

  nearest(types: readonly string[], from = 0): Node | undefined {
    return this.nodes[this.levelOf(types, from)];
  }

  /** The text of a field of the node at a level. */
  field(level: number, name: string): string {
    return this.nodes[level]?.childForFieldName(name)?.text ?? "";
  }

  rangeOf({ startIndex, endIndex }: Node): Range {
    const { document } = this.source;
    return { start: document.positionAt(startIndex), end: document.positionAt(endIndex) };
  }

  /** The code just before the name, and just after it, without the blanks between. */
  get before(): string {
    return this.source.text.slice(Math.max(0, this.offset - NEARBY), this.offset).trimEnd();
  }

  get after(): string {
    const end = this.offset + this.name.length;
    return this.source.text.slice(end, end + NEARBY).trimStart();
  }
}

const NEARBY = 80;
