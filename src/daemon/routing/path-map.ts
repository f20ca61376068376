import { pathToFileURL } from "node:url";
import { escapeRegExp } from "../../common/escape-regexp.ts";

// A path in running text begins after one of these and ends before one of those. Whatever else could be
// part of a name, so `/srv/shop` matches neither `/old/srv/shop` nor `/srv/shop-2` nor `/srv/shop.bak`.
const START = String.raw`(?<=^|[\s"'\x60(\[{<>=,;:|“‘]|(?:^|\s)-[A-Z]|\x1b\[[\d;]{0,16}m|(?:file|jar)://)`;
const END = String.raw`(?=$|[/\s"'\x60)\]}<>,;:|”’\x1b]|[.!?](?:$|\s))`;
const FILE_URI = "file://";

export type PathPair = readonly [from: string, to: string];

/** Turns one side's paths into the other's. Folders are absolute and normalised, and the deepest one decides. */
export class PathMap {
  private readonly targets: ReadonlyMap<string, string>;
  private readonly uriTargets: ReadonlyMap<string, string>;
  private readonly atStart: RegExp;
  private readonly anywhere: RegExp;

  constructor(readonly pairs: readonly PathPair[]) {
    const inUri = (path: string): string => pathToFileURL(path).pathname;
    this.targets = new Map(pairs);
    this.uriTargets = new Map(pairs.flatMap(([from, to]) => [from, inUri(from)].map((key) => [key, inUri(to)])));
    const folders = [...this.uriTargets.keys()].sort((a, b) => b.length - a.length).map(escapeRegExp);
    const folder = `(?:${folders.join("|") || "(?!)"})`;
    this.atStart = new RegExp(`^(${FILE_URI})?(${folder})(?=$|/)`);
    this.anywhere = new RegExp(`(?=/)${START}(?:(${folder})${END}(${REST})|/(?!/)${NAME}+${REST})`, "g");
  }

  get isEmpty(): boolean {
    return this.pairs.length === 0;
  }

  reversed(): PathMap {
    return new PathMap(this.pairs.map(([from, to]) => [to, from]));
  }

  /** Maps a value that is one path or file URI. Any other comes back as it is. */
  path(value: string): string {
    return value.replace(this.atStart, (_all, scheme = "", folder) => scheme + this.target(folder, scheme !== ""));
  }

  /**
   * Maps each path in running text. `other` may replace the absolute paths that lie in none of the folders. Among
   * those are `neighbours`, without which `/srv/shop copy` would pass for `/srv/shop` and a word.
   */
  text(text: string, other: (path: string) => string = String, neighbours: readonly string[] = []): string {
    const lookalikes = neighbours.filter((path) => !this.atStart.test(path) && text.includes(path));
    return text.replace(this.anywhere, (path: string, folder: string | undefined, rest: string, at: number) =>
      folder && !lookalikes.some((each) => each.length > folder.length && text.startsWith(each, at))
        ? this.target(folder, text.endsWith(FILE_URI, at)) + rest
        : other(path),
    );
  }

  private target(folder: string, inUri: boolean): string {
    return (inUri ? this.uriTargets : this.targets).get(folder) ?? folder;
  }
}

const NAME = String.raw`[^\s"'\x60()\[\]{}<>,;:|=“”‘’\x1b]`;
const REST = `${NAME}*`;
