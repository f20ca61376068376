import { isUtf8 } from "node:buffer";
import iconv from "iconv-lite";

const MARKS = [
  { name: "utf-8", mark: Buffer.from([0xef, 0xbb, 0xbf]) },
  { name: "utf-16le", mark: Buffer.from([0xff, 0xfe]) },
  { name: "utf-16be", mark: Buffer.from([0xfe, 0xff]) },
];
const NO_MARK = Buffer.alloc(0);
/** Python's and Ruby's, on the first line or after one without code. Emacs adds the kind of line end to the name. */
const CODING_LINE = /^(?:[ \t\f]*(?:#.*)?\r?\n)??[ \t\f]*#.*?coding[:=][ \t]*([-\w.]+?)(?:-unix|-dos|-mac)?(?![-\w.])/;
const CODING_LINE_BYTES = 512;
const BEYOND_ASCII = /[^\0-\x7f]+/g;

export interface Encoding {
  readonly name: string;
  /** The byte-order mark that the file starts with. */
  readonly mark: Buffer;
}

/** What a file says of itself, by its first bytes. UTF-8 if it says nothing. */
export function encodingOf(bytes: Buffer): Encoding {
  const marked = MARKS.find(({ mark }) => mark.every((byte, index) => bytes[index] === byte));
  return marked ?? { name: unmarkedUtf16(bytes) ?? declared(bytes) ?? "utf-8", mark: NO_MARK };
}

/** Source starts with ASCII, whose other byte is zero. */
function unmarkedUtf16(bytes: Buffer): string | undefined {
  if (bytes[0] && bytes[1] === 0) return "utf-16le";
  return bytes[0] === 0 && bytes[1] ? "utf-16be" : undefined;
}

function declared(bytes: Buffer): string | undefined {
  const name = CODING_LINE.exec(bytes.toString("latin1", 0, CODING_LINE_BYTES))?.[1];
  if (!name || /^utf[-_]?8/i.test(name) || !iconv.encodingExists(name)) return undefined;
  // The line was read as ASCII, so it cannot be true of an encoding that writes it otherwise.
  return iconv.encode("# coding", name).toString() === "# coding" ? name : undefined;
}

/** Without the byte-order mark, as positions count. */
export function decode(bytes: Buffer, { name, mark }: Encoding = encodingOf(bytes)): string {
  return iconv.decode(bytes.subarray(mark.length), name, { stripBOM: false });
}

/** Whether every server that reads the file from the disk finds the text and the columns that rig does. */
export function isPlainUtf8(bytes: Buffer): boolean {
  const { name, mark } = encodingOf(bytes);
  return name === "utf-8" && mark.length === 0 && isUtf8(bytes);
}

/** A file's new text in the encoding of its `original` bytes. Nothing, if a character or a byte would be lost. */
export function encodeLike(original: Buffer, text: string): Buffer | undefined {
  const encoding = encodingOf(original);
  if (encoding.name === "utf-8" && !isUtf8(original)) return withOriginalBytes(original, encoding, text);
  const encode = (whole: string): Buffer => Buffer.concat([encoding.mark, iconv.encode(whole, encoding.name)]);
  const bytes = encode(text);
  return encode(decode(original)).equals(original) && decode(bytes) === text ? bytes : undefined;
}

/** The encoding is unknown, so only ASCII may change. Whatever else there is keeps its bytes. */
function withOriginalBytes(original: Buffer, { mark }: Encoding, text: string): Buffer | undefined {
  const runs = original.toString("latin1", mark.length).match(BEYOND_ASCII) ?? [];
  let used = 0;
  const restored = text.replace(BEYOND_ASCII, () => runs[used++] ?? "");
  const bytes = Buffer.concat([mark, Buffer.from(restored, "latin1")]);
  return used === runs.length && decode(bytes) === text ? bytes : undefined;
}
