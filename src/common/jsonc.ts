import {
  findNodeAtLocation,
  getNodeValue,
  type JSONPath,
  type Node,
  type ParseError,
  parseTree,
  printParseErrorCode,
} from "jsonc-parser";
import { RigError } from "./errors.ts";
import { readIfExists } from "./files.ts";

const MAX_FILE_BYTES = 64 * 1024 * 1024;
const BOM = "\uFEFF";

export function invalidFile(file: string, line: number | undefined, cause: string): RigError {
  return new RigError("invalid_file", `${file}${line ? `:${line}` : ""}: ${cause}`, {
    next: "Correct the file; rig has not changed it.",
  });
}

/** A user's text file, with its byte-order mark if it has one, or undefined if it does not exist. */
export function readUserText(file: string): string | undefined {
  const bytes = readIfExists(file);
  if (!bytes) return undefined;
  if (bytes.length > MAX_FILE_BYTES) throw invalidFile(file, undefined, "it is larger than 64 MiB.");
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    throw invalidFile(file, undefined, "it is not UTF-8 text. Save it as UTF-8.");
  }
}

export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split(/\r\n?|\n/).length;
}

/** JSON as people save it: comments, trailing commas, a byte-order mark, or nothing at all. */
export class JsoncDocument {
  /** Undefined for a file with no value. Offsets count in `text`. */
  readonly root: Node | undefined;

  constructor(
    readonly file: string,
    readonly text: string,
  ) {
    const errors: ParseError[] = [];
    const source = text.startsWith(BOM) ? ` ${text.slice(1)}` : text;
    try {
      this.root = parseTree(source, errors, { allowTrailingComma: true, allowEmptyContent: true });
    } catch {
      throw invalidFile(file, undefined, "it is nested too deeply.");
    }
    const [first] = errors;
    if (!first) return;
    const cause = printParseErrorCode(first.error).replace(/\B[A-Z]/g, " $&");
    throw invalidFile(file, lineAt(text, first.offset), `not valid JSON (${cause.toLowerCase()}).`);
  }

  /** The file's value; `{}` for an empty file. */
  get value(): unknown {
    return this.root ? getNodeValue(this.root) : {};
  }

  /** The line of the value at `path`, or of the nearest one around it that exists. */
  lineOf(path: JSONPath): number {
    const node = this.root && findNodeAtLocation(this.root, [...path]);
    if (node) return lineAt(this.text, (node.parent?.type === "property" ? node.parent : node).offset);
    return path.length > 0 ? this.lineOf(path.slice(0, -1)) : 1;
  }
}
