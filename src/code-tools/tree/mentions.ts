import { createReadStream } from "node:fs";
import { noteFailure, type OnUnreadable, statOf } from "../../common/disk.ts";
import { escapeRegExp } from "../../common/escape-regexp.ts";
import { decode, type Encoding, encodingOf } from "../encodings.ts";
import { extensionOf } from "../languages/index.ts";
import { hasWord, MAX_SOURCE_BYTES, SourceText } from "../text.ts";
import { eachPaced } from "./pace.ts";
import type { ProjectTree } from "./tree.ts";

const CACHED_BYTES = 32 * 1024 * 1024;
const CACHED_SEARCHES = 200;
const CACHED_TEXTS = 100;
const PIECE_BYTES = 1024 * 1024;
/** The longest name that a tool takes, at four bytes a character, and one character on each side. */
const OVERLAP_BYTES = 2048;

/** Takes UTF-8. */
type Matches = (bytes: Buffer) => boolean;

export interface MentionSearch {
  readonly files: string[];
  /** The files that may match, but that no server can be given, each with the cause. */
  readonly unsearchable: ReadonlyMap<string, string>;
}

/**
 * Which source files spell a name. Only those can declare or use it, so this decides which servers to start,
 * which files they must have loaded, and whether a language that was skipped matters.
 */
export class Mentions {
  private readonly contents = new Map<string, Buffer>();
  private readonly searches = new Map<string, Promise<MentionSearch>>();
  private readonly texts = new Map<string, SourceText | undefined>();
  private cachedBytes = 0;

  constructor(
    private readonly tree: ProjectTree,
    private readonly extensions: () => ReadonlySet<string>,
  ) {
    tree.changed.on((changes) => {
      this.searches.clear();
      for (const { path } of changes) {
        this.cachedBytes -= this.contents.get(path)?.length ?? 0;
        this.contents.delete(path);
        this.texts.delete(path);
      }
    });
  }

  isSource(file: string): boolean {
    return this.extensions().has(extensionOf(file));
  }

  /** The files that have `name` as a whole word. `kind` is a further extension, for a language that only an IDE knows. */
  async of(name: string, kind?: string): Promise<string[]> {
    return (await this.searchForWord(name, kind)).files;
  }

  /** The files that have `part` anywhere, in any case. */
  async containing(part: string): Promise<string[]> {
    return (await this.searchForPart(part)).files;
  }

  searchForWord(name: string, kind?: string): Promise<MentionSearch> {
    const needle = Buffer.from(name);
    const matches: Matches = (bytes) => {
      for (let at = bytes.indexOf(needle), tries = 0; at >= 0; at = bytes.indexOf(needle, at + 1)) {
        // Four bytes hold any one character. A short name is inside so many others that decoding all is quicker.
        if (++tries > 100) return hasWord(bytes.toString(), name);
        if (hasWord(bytes.toString("utf8", Math.max(0, at - 4), at + needle.length + 4), name)) return true;
      }
      return false;
    };
    return this.search(`word ${name}`, matches, kind);
  }

  searchForPart(part: string): Promise<MentionSearch> {
    const pattern = new RegExp(escapeRegExp(part), "i");
    return this.search(`part ${part}`, (bytes) => pattern.test(bytes.toString()));
  }

  /** A file's text as of the tree's last refresh, or later. */
  textOf(file: string): SourceText | undefined {
    if (!this.tree.tracks(file)) return SourceText.of(file, this.tree.read);
    const text = this.texts.get(file) ?? SourceText.of(file, this.tree.read);
    // The least recently used goes, so that a large file that is asked for again and again is read once.
    this.texts.delete(file);
    this.texts.set(file, text);
    if (this.texts.size > CACHED_TEXTS) this.texts.delete(this.texts.keys().next().value as string);
    return text;
  }

  bytesOf(file: string, onUnreadable?: OnUnreadable): Buffer | undefined {
    const bytes = this.contents.get(file) ?? this.tree.read(file, onUnreadable);
    if (bytes && !this.contents.has(file) && this.cachedBytes + bytes.length <= CACHED_BYTES) {
      this.contents.set(file, bytes);
      this.cachedBytes += bytes.length;
    }
    return bytes;
  }

  private search(what: string, matches: Matches, kind?: string): Promise<MentionSearch> {
    const known = this.extensions();
    const extensions = kind && !known.has(kind) ? new Set([...known, kind]) : known;
    const key = `${[...extensions]} ${what}`;
    if (this.searches.size >= CACHED_SEARCHES) this.searches.clear();
    const search = this.searches.get(key) ?? this.scan(extensions, matches);
    this.searches.set(key, search);
    return search;
  }

  private async scan(extensions: ReadonlySet<string>, matches: Matches): Promise<MentionSearch> {
    const files: string[] = [];
    const unsearchable = new Map<string, string>();
    await eachPaced(this.tree.files, (file) => {
      if (!extensions.has(extensionOf(file))) return undefined;
      const onUnreadable: OnUnreadable = (cause) => {
        unsearchable.set(file, cause);
        this.tree.retryUntilReadable(file);
      };
      const bytes = this.bytesOf(file, onUnreadable);
      if (!bytes && (statOf(file)?.size ?? 0) > MAX_SOURCE_BYTES) {
        // Read by its path, it could be any file by now.
        if (this.tree.isConfined) return unsearchable.set(file, "too large");
        return matchesInPieces(file, matches).then(
          (isMatch) => isMatch && unsearchable.set(file, "too large"),
          (error) => noteFailure(error, onUnreadable),
        );
      }
      if (!bytes || !matches(asUtf8(bytes))) return undefined;
      // Servers take it for Windows' separator, and so look for another file.
      return file.includes("\\", this.tree.root.length)
        ? unsearchable.set(file, "a backslash in its path")
        : files.push(file);
    });
    return { files, unsearchable };
  }
}

const asUtf8 = (bytes: Buffer, encoding: Encoding = encodingOf(bytes)): Buffer =>
  encoding.name === "utf-8" ? bytes : Buffer.from(decode(bytes, encoding));

async function matchesInPieces(file: string, matches: Matches): Promise<boolean> {
  let overlap = Buffer.alloc(0);
  let encoding: Encoding | undefined;
  for await (const piece of createReadStream(file, { highWaterMark: PIECE_BYTES })) {
    encoding ??= encodingOf(piece);
    if (matches(asUtf8(Buffer.concat([overlap, piece]), encoding))) return true;
    overlap = piece.subarray(-OVERLAP_BYTES);
  }
  return false;
}
