import { basename, parse } from "node:path";
import { EXTENSIONS, extensionOf } from "../file-types.ts";
import { decode, readSource, wordOffsets } from "../text.ts";
import { pacer } from "./pace.ts";
import type { ProjectTree } from "./tree.ts";

const PAGES = [".html", ".htm"];
const FIRST_LINE_BYTES = 200;
const INTERPRETERS: readonly [RegExp, readonly string[]][] = [
  [/^#!.*\b(node|nodejs|deno|bun|tsx|ts-node|zx)\b/, EXTENSIONS.typescript],
  [/^#!.*\b(python[\d.]*|uv)\b/, EXTENSIONS.python],
];
const IMPORTS =
  /\bimport\s*(\([^()]*\)|[\w$, ]{0,200}\{[^{}]*\}|.*)|(\{[^{}]*\}|\b[\w$]{1,200})\s*=\s*(await import|require)\(/g;
const EVERYTHING = /\bimport\s+\*\s*$/m;
const IN_PAGE = /<script\b[^<>]*>(.*?)(?:<\/script|$)|\son[a-z]+\s*=\s*("[^"]*"|'[^']*')/gis;
const MODULE_IN_PAGE = /["'/=]([\w.-]{1,200})\.[cm]?[jt]sx?["'?\s>]|\/([\w.-]{1,200})["']/g;

interface Script {
  /** The extensions of the files whose symbols it can use. */
  readonly uses: readonly string[];
  /** The parts of it in which another file's symbol would stand. */
  readonly code: string;
  /** For a page, the only modules that it reaches, by their bare names. */
  readonly modules?: readonly string[];
}

/** The code that no language server reads: scripts without an extension, and scripts inside pages. */
export class Scripts {
  private readonly known = new Map<string, Script | undefined>();
  private all: Promise<[string, Script][]> | undefined;

  constructor(private readonly tree: ProjectTree) {
    tree.changed.on((changes) => {
      for (const { path } of changes.filter((change) => mayBeScript(change.path))) {
        this.known.delete(path);
        this.all = undefined;
      }
    });
  }

  /** Those that may use the symbol `name` of a file. */
  async using(name: string, file: string): Promise<string[]> {
    this.all ??= this.readAll();
    return (await this.all)
      .filter(
        ([, { uses, modules }]) => uses.includes(extensionOf(file)) && (modules?.includes(parse(file).name) ?? true),
      )
      .flatMap(([path, { code }]) => (wordOffsets(code, name).length > 0 ? path : []));
  }

  private async readAll(): Promise<[string, Script][]> {
    const pause = pacer();
    for (const file of this.tree.files.filter((each) => mayBeScript(each) && !this.known.has(each))) {
      const bytes = readSource(file);
      this.known.set(file, bytes && (extensionOf(file) ? inPage(decode(bytes)) : standalone(bytes)));
      await pause();
    }
    return [...this.known].flatMap(([file, script]) => (script ? [[file, script]] : []));
  }
}

const mayBeScript = (file: string): boolean => !basename(file).includes(".") || PAGES.includes(extensionOf(file));

/** A name that a script neither imports nor takes as a member is its own. */
function standalone(bytes: Buffer): Script | undefined {
  const [, uses] = INTERPRETERS.find(([line]) => line.test(decode(bytes.subarray(0, FIRST_LINE_BYTES)))) ?? [];
  if (!uses) return undefined;
  const text = decode(bytes).replace(/\\\r?\n/g, " ");
  const borrowed = [...(text.match(IMPORTS) ?? []), ...(text.match(/\.[^\s.()[\],;]+/g) ?? [])];
  return { uses, code: EVERYTHING.test(text) ? text : borrowed.join("\n") };
}

function inPage(text: string): Script {
  const code = [...text.matchAll(IN_PAGE)].map(([, body, handler]) => body ?? handler).join("\n");
  const modules = [...text.matchAll(MODULE_IN_PAGE)].map(([, name, bare]) => (name ?? bare) as string);
  return { uses: EXTENSIONS.typescript, code, modules };
}
