import { extensionOf } from "../file-types.ts";
import { literally, readSource, SourceText, wordOffsets } from "../text.ts";
import { pacer } from "./pace.ts";
import type { ProjectTree } from "./tree.ts";

const CACHED_BYTES = 32 * 1024 * 1024;
const CACHED_SEARCHES = 200;
const CACHED_TEXTS = 100;

/**
 * Which source files spell a name. Only those can declare or use it, so this decides which servers to start,
 * which files they must have loaded, and whether a language that was skipped matters.
 */
export class Mentions {
  private readonly contents = new Map<string, Buffer>();
  private readonly searches = new Map<string, Promise<string[]>>();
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
  of(name: string, kind?: string): Promise<string[]> {
    const needle = Buffer.from(name);
    return this.search(
      `word ${name}`,
      (bytes) => {
        for (let at = bytes.indexOf(needle); at >= 0; at = bytes.indexOf(needle, at + 1)) {
          // Four bytes hold any one character.
          if (wordOffsets(bytes.toString("utf8", Math.max(0, at - 4), at + needle.length + 4), name).length > 0)
            return true;
        }
        return false;
      },
      kind,
    );
  }

  /** The files that have `part` anywhere, in any case. */
  containing(part: string): Promise<string[]> {
    const pattern = new RegExp(literally(part), "i");
    return this.search(`part ${part}`, (bytes) => pattern.test(bytes.toString()));
  }

  /** A file's text as of the tree's last refresh, or later. */
  textOf(file: string): SourceText | undefined {
    if (!this.tree.tracks(file)) return SourceText.of(file);
    if (this.texts.size >= CACHED_TEXTS) this.texts.clear();
    if (!this.texts.has(file)) this.texts.set(file, SourceText.of(file));
    return this.texts.get(file);
  }

  bytesOf(file: string): Buffer | undefined {
    const bytes = this.contents.get(file) ?? readSource(file);
    if (bytes && !this.contents.has(file) && this.cachedBytes + bytes.length <= CACHED_BYTES) {
      this.contents.set(file, bytes);
      this.cachedBytes += bytes.length;
    }
    return bytes;
  }

  private search(what: string, matches: (bytes: Buffer) => boolean, kind?: string): Promise<string[]> {
    const known = this.extensions();
    const extensions = kind && !known.has(kind) ? new Set([...known, kind]) : known;
    const key = `${[...extensions]} ${what}`;
    if (this.searches.size >= CACHED_SEARCHES) this.searches.clear();
    const search = this.searches.get(key) ?? this.scan(extensions, matches);
    this.searches.set(key, search);
    return search;
  }

  private async scan(extensions: ReadonlySet<string>, matches: (bytes: Buffer) => boolean): Promise<string[]> {
    const found: string[] = [];
    const pause = pacer();
    for (const file of this.tree.files) {
      const bytes = extensions.has(extensionOf(file)) && this.bytesOf(file);
      if (!bytes) continue;
      if (matches(bytes)) found.push(file);
      await pause();
    }
    return found;
  }
}
