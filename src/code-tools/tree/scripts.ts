import { basename, parse } from "node:path";
import { statOf } from "../../common/disk.ts";
import { extensionOf, SYNTAXES } from "../languages/index.ts";
import { decode, hasWord } from "../text.ts";
import { eachPaced, filterPaced, mapPaced } from "./pace.ts";
import type { ProjectTree } from "./tree.ts";

const PAGES = [".html", ".htm"];
const EXECUTABLE = 0o111;
const FIRST_LINE_BYTES = 200;
const IN_PAGES = SYNTAXES.flatMap((syntax) => (syntax.runsInPages ? syntax.extensions : []));
const IN_SCRIPTS = SYNTAXES.flatMap((syntax) => (syntax.shebang ? syntax.extensions : []));
const IMPORTS =
  /\bimport\s*(\([^()]*\)|[\w$, ]{0,200}\{[^{}]*\}|.*)|(\{[^{}]*\}|\b[\w$]{1,200})\s*=\s*(await import|require)\(/g;
const EVERYTHING = /\bimport\s+\*\s*$/m;
const IN_PAGE = /<script\b[^<>]*>(.*?)(?:<\/script|$)|\son[a-z]+\s*=\s*("[^"]*"|'[^']*')/gis;
const MODULE_IN_PAGE = /["'/=]([\w.-]{1,200})\.[cm]?[jt]sx?["'?\s>]|\/([\w.-]{1,200})["']/g;

interface EmbeddedScript {
  /** The extensions of the files whose symbols it can use. */
  readonly uses: readonly string[];
  /** The parts of it in which another file's symbol would stand. Absent if it cannot be read. */
  readonly code?: string;
  /** For a page, the only modules that it reaches, by their bare names. */
  readonly modules?: readonly string[];
}

/** The code that no language server reads: scripts without an extension, and scripts inside pages. */
export class Scripts {
  private readonly known = new Map<string, EmbeddedScript | undefined>();
  private all: Promise<[string, EmbeddedScript][]> | undefined;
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

  /** Those that may use the symbol `name` of a file. */
  async using(name: string, file: string): Promise<string[]> {
    this.all ??= this.readAll();
    const users = await filterPaced(await this.all, ([, { uses, modules, code }]) => {
      const reaches = uses.includes(extensionOf(file)) && (modules?.includes(parse(file).name) ?? true);
      return reaches && (code === undefined || hasWord(code, name));
    });
    return users.map(([path]) => path);
  }

  private async readAll(): Promise<[string, EmbeddedScript][]> {
    const changesBefore = this.changes;
    const scripts: [string, EmbeddedScript][] = [];
    await eachPaced(await filterPaced(this.tree.files, mayBeScript), async (file) => {
      const known = this.known.get(file);
      if (known) scripts.push([file, known]);
      if (this.known.has(file)) return;
      let unreadable: EmbeddedScript | undefined;
      const bytes = this.tree.read(file, () => {
        if (extensionOf(file)) unreadable = { uses: IN_PAGES };
        else if ((statOf(file)?.mode ?? 0) & EXECUTABLE) unreadable = { uses: IN_SCRIPTS };
      });
      const script = bytes ? await (extensionOf(file) ? inPage(decode(bytes)) : standalone(bytes)) : unreadable;
      // It may have changed meanwhile, and a later reading must not find this one.
      if (changesBefore === this.changes) this.known.set(file, script);
      if (script) scripts.push([file, script]);
    });
    return scripts;
  }
}

const mayBeScript = (file: string): boolean => !basename(file).includes(".") || PAGES.includes(extensionOf(file));

/** A name that a script neither imports nor takes as a member is its own. */
async function standalone(bytes: Buffer): Promise<EmbeddedScript | undefined> {
  const uses = SYNTAXES.find(({ shebang }) => shebang?.test(decode(bytes.subarray(0, FIRST_LINE_BYTES))))?.extensions;
  if (!uses) return undefined;
  const text = decode(bytes).replace(/\\\r?\n/g, " ");
  const borrowed = [
    ...(await mapPaced(text.matchAll(IMPORTS), ([statement]) => statement)),
    ...(await mapPaced(text.matchAll(/\.[^\s.()[\],;]+/g), ([member]) => member)),
  ];
  return { uses, code: EVERYTHING.test(text) ? text : borrowed.join("\n") };
}

async function inPage(text: string): Promise<EmbeddedScript> {
  const code = (await mapPaced(text.matchAll(IN_PAGE), ([, body, handler]) => body ?? handler)).join("\n");
  const modules = await mapPaced(text.matchAll(MODULE_IN_PAGE), ([, name, bare]) => (name ?? bare) as string);
  return { uses: IN_PAGES, code, modules };
}
