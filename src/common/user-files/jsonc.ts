import { statSync } from "node:fs";
import { type JSONPath, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { errnoOf, messageOf, RigError } from "../errors.ts";
import { readIfExists } from "../files.ts";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const MAX_DEPTH = 256;
const BOM = "\uFEFF";

export function invalidFile(file: string, line: number | undefined, cause: string): RigError {
  return new RigError("invalid_file", `${file}${line ? `:${line}` : ""}: ${cause}`, {
    next: "Correct the file; rig has not changed it.",
  });
}

/** A user's text file, with its byte-order mark if it has one, or undefined if it does not exist. */
export function readUserText(file: string): string | undefined {
  try {
    const size = statSync(file, { throwIfNoEntry: false })?.size ?? 0;
    if (size > MAX_FILE_BYTES) throw invalidFile(file, undefined, "it is larger than 64 MiB.");
    const bytes = readIfExists(file);
    return bytes && new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch (error) {
    if (error instanceof RigError) throw error;
    if (errnoOf(error) === "ENOTDIR") return undefined;
    const isEncoding = errnoOf(error) === "ERR_ENCODING_INVALID_ENCODED_DATA";
    const cause = isEncoding ? "it is not UTF-8 text. Save it as UTF-8." : `it cannot be read (${messageOf(error)}).`;
    throw invalidFile(file, undefined, cause);
  }
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** The line ending that an edit to this text should use. */
export function lineBreakOf(text: string): string {
  return /\r\n?|\n/.exec(text)?.[0] ?? "\n";
}

/** JSON as people save it: comments, trailing commas, a byte-order mark, or nothing at all. */
export class JsoncDocument {
  /** Undefined for a file with no value. Offsets count in `text`. */
  readonly root: Node | undefined;
  /** `{}` for a file with no value. */
  readonly value: unknown;
  /** The first key that one object has twice. As in every JSON reader, the last one counts. */
  repeatedKey: JSONPath | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    const errors: ParseError[] = [];
    const source = text.startsWith(BOM) ? ` ${text.slice(1)}` : text;
    try {
      this.root = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
    } catch {
      // The parser recurses, and has run out of stack.
      throw this.tooDeep();
    }
    const [first] = errors;
    if (first) {
      const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
      throw invalidFile(file, lineAt(text, first.offset), `not valid JSON (${cause.toLowerCase()}).`);
    }
    this.value = this.root ? this.read(this.root, []) : {};
  }

  nodeAt(path: JSONPath): Node | undefined {
    const child = (node: Node | undefined, step: string | number): Node | undefined => {
      if (typeof step === "number") return node?.type === "array" ? node.children?.[step] : undefined;
      if (node?.type !== "object") return undefined;
      return node.children?.findLast((member) => member.children?.[0]?.value === step)?.children?.[1];
    };
    return path.reduce(child, this.root);
  }

  /** The line of the value at `path`, or of the nearest one around it that exists. */
  lineOf(path: JSONPath): number {
    const node = this.nodeAt(path);
    if (node) return lineAt(this.text, (node.parent?.type === "property" ? node.parent : node).offset);
    return path.length > 0 ? this.lineOf(path.slice(0, -1)) : 1;
  }

  private read({ type, children = [], value }: Node, path: JSONPath): unknown {
    if (path.length > MAX_DEPTH) throw this.tooDeep();
    if (type === "array") return children.map((item, index) => this.read(item, [...path, index]));
    if (type !== "object") return value;
    const members = new Map<string, unknown>();
    for (const member of children) {
      const [{ value: key }, inner] = member.children as [Node, Node];
      if (members.has(key)) this.repeatedKey ??= [...path, key];
      members.set(key, this.read(inner, [...path, key]));
    }
    return Object.fromEntries(members);
  }

  private tooDeep(): RigError {
    return invalidFile(this.file, undefined, `it is nested more than ${MAX_DEPTH} levels deep.`);
  }
}
