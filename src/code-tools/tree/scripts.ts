import { basename, parse } from "node:path";
import { statOf } from "../../common/disk.ts";
import { extensionOf, SYNTAXES } from "../languages/index.ts";
import type { Syntax } from "../languages/syntax.ts";
import { decode, hasWord, SourceText } from "../text.ts";
import { eachPaced, filterPaced, mapPaced } from "./pace.ts";
import type { ProjectTree } from "./tree.ts";
import type { Unread } from "./unreadable.ts";

const PAGES = [".html", ".htm"];
const TEMPLATES = new Set(SYNTAXES.flatMap(({ usedInTemplates = [] }) => usedInTemplates));
const EXECUTABLE = 0o111;
const FIRST_LINE_BYTES = 200;
const IN_PAGE =
  /(?<=<script\b[^<>]{0,500}>).*?(?=<\/script|$)|(?<=\son[a-z]{1,30}\s{0,5}=\s{0,5}")[^"]*|(?<=\son[a-z]{1,30}\s{0,5}=\s{0,5}')[^']*/gis;
const MODULE_IN_PAGE = /["'/=]([\w.-]{1,200})\.[cm]?[jt]sx?["'?\s>]|\/([\w.-]{1,200})["']/g;

export interface EmbeddedScript {
  readonly file: string;
  /** The ids of the languages whose symbols it can use. */
  readonly languages: readonly string[];
  /** Its text, or of a page the same text with all but its scripts blanked. */
  readonly code: SourceText;
  /** Whether `code` is written in that language. A template only holds some. */
  readonly isParsed: boolean;
  /** For a page, the only modules that it reaches, by their bare names. */
  readonly modules?: readonly string[];
}

interface ScriptsOnDisk {
  readonly scripts: EmbeddedScript[];
  readonly unreadable: Unread[];
}

/** The code that no language server reads: scripts without an extension, scripts inside pages, and templates. */
export class Scripts {
  private readonly known = new Map<string, EmbeddedScript | undefined>();
  private all: Promise<ScriptsOnDisk> | undefined;
  private changes = 0;

  constructor(private readonly tree: ProjectTree) {
    tree.changed.on((changes) => {
      for (const { path } of changes.filter((change) => mayBeScript(change.path))) {
        this.known.delete(path);
        this.all = undefined;
        this.changes++;
      }
    });
  }

  /** Those that spell the name of a symbol of `file`, and can reach it. */
  async using(name: string, file: string, { id }: Syntax): Promise<EmbeddedScript[]> {
    return filterPaced(
      (await this.read()).scripts,
      ({ languages, modules, code }) =>
        languages.includes(id) && (modules?.includes(parse(file).name) ?? true) && hasWord(code.text, name),
    );
  }

  async unreadable(): Promise<Unread[]> {
    return (await this.read()).unreadable;
  }

  private read(): Promise<ScriptsOnDisk> {
    this.all ??= this.readAll();
    return this.all;
  }

  private async readAll(): Promise<ScriptsOnDisk> {
    const changesBefore = this.changes;
    const found: ScriptsOnDisk = { scripts: [], unreadable: [] };
    await eachPaced(await filterPaced(this.tree.files, mayBeScript), async (file) => {
      const known = this.known.get(file);
      if (known) found.scripts.push(known);
      if (this.known.has(file)) return;
      const bytes = this.tree.read(file, (cause) => {
        this.tree.retryUntilReadable(file);
        if (extensionOf(file) || (statOf(file)?.mode ?? 0) & EXECUTABLE) found.unreadable.push([file, cause]);
      });
      const script = bytes && (await scriptIn(file, bytes));
      // It may have changed meanwhile, and a later reading must not find this one.
      if (bytes && changesBefore === this.changes) this.known.set(file, script);
      if (script) found.scripts.push(script);
    });
    return found;
  }
}

const mayBeScript = (file: string): boolean =>
  !basename(file).includes(".") || PAGES.includes(extensionOf(file)) || TEMPLATES.has(extensionOf(file));

const idsOf = (fits: (syntax: Syntax) => unknown): string[] => SYNTAXES.filter(fits).map(({ id }) => id);

async function scriptIn(file: string, bytes: Buffer): Promise<EmbeddedScript | undefined> {
  const extension = extensionOf(file);
  if (PAGES.includes(extension)) return inPage(file, decode(bytes));
  const firstLine = decode(bytes.subarray(0, FIRST_LINE_BYTES));
  const languages = idsOf(({ usedInTemplates, shebang }) =>
    extension ? usedInTemplates?.includes(extension) : shebang?.test(firstLine),
  );
  return languages.length > 0
    ? { file, languages, code: new SourceText(decode(bytes)), isParsed: !extension }
    : undefined;
}

async function inPage(file: string, text: string): Promise<EmbeddedScript | undefined> {
  const parts: string[] = [];
  let end = 0;
  await eachPaced(text.matchAll(IN_PAGE), ({ index, 0: code }) => {
    parts.push(
      text
        .slice(end, index)
        .replace(/[^\r\n]/g, " ")
        .replace(" ", ";"),
      code,
    );
    end = index + code.length;
  });
  if (parts.length === 0) return undefined;
  const modules = await mapPaced(text.matchAll(MODULE_IN_PAGE), ([, name, bare]) => (name ?? bare) as string);
  return {
    file,
    languages: idsOf(({ runsInPages }) => runsInPages),
    code: new SourceText(parts.join("")),
    isParsed: true,
    modules,
  };
}
