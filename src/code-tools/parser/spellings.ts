import { extensionOf } from "../languages/index.ts";
import type { Syntax } from "../languages/syntax.ts";
import type { Range } from "../provider.ts";
import { SourceText } from "../text.ts";
import { collectPaced, eachPaced } from "../tree/pace.ts";
import type { ProjectTree } from "../tree/tree.ts";
import { classify } from "./classify.ts";
import { withTree } from "./parse.ts";
import { SyntaxPath } from "./path.ts";
import type { Spelling } from "./spelling.ts";

/** A syntax tree takes about thirty times its text, in memory that is never given back. */
const MAX_PARSED_CHARACTERS = 2_000_000;
/** Even without a grammar, the end of a relative path in quotes is no name. */
const IN_PATH = /["']\.{1,2}\/[\w./-]*$/;
const MAX_KEPT_SPELLINGS = 200_000;

/** Each place in a text that spells a name, and what it is there. */
export async function spellingsIn(
  file: string,
  text: SourceText,
  name: string,
  syntax: Syntax | undefined,
): Promise<Spelling[]> {
  const ranges = await collectPaced(text.occurrences(name));
  const grammar = syntax?.grammar;
  const spellings: Spelling[] = [];
  if (!grammar || ranges.length === 0 || text.text.length > MAX_PARSED_CHARACTERS) {
    const isInPath = ({ start }: Range): boolean => IN_PATH.test(text.before(start));
    await eachPaced(ranges, (range) => spellings.push({ file, range, role: isInPath(range) ? "prose" : "unparsed" }));
    return spellings;
  }
  const blanked = await syntax.components?.[extensionOf(file)]?.(text.text);
  const code = blanked === undefined ? text : new SourceText(blanked);
  return withTree(grammar.wasm(file), code.text, async (tree) => {
    await eachPaced(ranges, (range: Range) => {
      const offset = text.document.offsetAt(range.start);
      const isMarkup = !code.text.startsWith(name, offset);
      spellings.push({
        file,
        range,
        ...(isMarkup ? { role: "prose" } : classify(new SyntaxPath(tree, offset, name, file, code), grammar)),
      });
    });
    return spellings;
  });
}

/** Keeps what the parser found in each of a project's files until the file changes. */
export class SpellingCache {
  private readonly byFile = new Map<string, Map<string, Promise<Spelling[]>>>();
  private kept = 0;

  constructor(private readonly tree: ProjectTree) {
    tree.changed.on((changes) => {
      for (const { path } of changes) this.byFile.delete(path);
    });
  }

  of(file: string, name: string, parse: () => Promise<Spelling[]>): Promise<Spelling[]> {
    const known = this.byFile.get(file)?.get(name);
    if (known) return known;
    const parsing = parse();
    if (!this.tree.tracks(file)) return parsing;
    if (this.kept > MAX_KEPT_SPELLINGS) {
      this.byFile.clear();
      this.kept = 0;
    }
    this.byFile.set(file, (this.byFile.get(file) ?? new Map()).set(name, parsing));
    parsing.then(
      ({ length }) => {
        this.kept += length + 1;
      },
      () => this.byFile.delete(file),
    );
    return parsing;
  }
}
