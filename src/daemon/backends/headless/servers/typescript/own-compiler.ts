import { createRequire } from "node:module";
import { dirname } from "node:path";
import type ts from "typescript-5";
import type * as lsp from "vscode-languageserver-protocol";
import { readSource } from "../../../../../code-tools/text.ts";
import { selfAndAncestors } from "../../../../../common/paths.ts";
import type { OwnCheck, ProjectView } from "./protocol.ts";

type TypeScriptApi = typeof ts;

/** LSP's severity for each of the compiler's categories. */
const SEVERITIES = [2, 1, 4, 3] as const;
/** A program of a large project takes hundreds of megabytes. */
const MAX_PROGRAMS = 3;

interface LoadedProgram {
  /** Parsed files outlive a program, for as long as their text and the options stay. */
  readonly sources: Map<string, ts.SourceFile>;
  readonly options: string;
  readonly program: ts.Program;
  readonly revision: number;
}

/** Checks files with the project's own TypeScript 4, 5 or 6, which only a trusted project may have loaded. */
export class OwnCompiler {
  private readonly texts = new Map<string, string>();
  /** By config, the least recently used first. */
  private readonly loaded = new Map<string, LoadedProgram>();
  private revision = 0;
  private shown: Record<string, string> = {};

  adopt({ redirects, ownConfigs }: ProjectView): void {
    this.shown = { ...redirects, ...ownConfigs };
    this.revision++;
  }

  /** Takes note of a file's unsaved text, or that the disk's counts. */
  show(file: string, text: string | undefined): void {
    // Files are opened and closed all the time, which changes nothing if they hold what the disk does.
    const unsaved = text === undefined || text === readSource(file)?.toString() ? undefined : text;
    if (unsaved !== this.texts.get(file)) this.revision++;
    if (unsaved === undefined) this.texts.delete(file);
    else this.texts.set(file, unsaved);
  }

  diskChanged(): void {
    this.revision++;
  }

  /** Null if the config does not hold the file. */
  diagnostics({ file, config, module }: OwnCheck): lsp.Diagnostic[] | null {
    const api: TypeScriptApi = createRequire(module)(module);
    const program = this.programOf(api, config);
    const source = program.getSourceFile(file);
    if (!source) return null;
    const { declaration, composite } = program.getCompilerOptions();
    const found = [...program.getSyntacticDiagnostics(source), ...program.getSemanticDiagnostics(source)];
    if (found.length === 0 && (declaration || composite)) found.push(...program.getDeclarationDiagnostics(source));
    return found.map(({ start = 0, length = 0, category, code, messageText }) => ({
      range: {
        start: source.getLineAndCharacterOfPosition(start),
        end: source.getLineAndCharacterOfPosition(start + length),
      },
      severity: SEVERITIES[category],
      code,
      source: "ts",
      message: api.flattenDiagnosticMessageText(messageText, "\n"),
    }));
  }

  private programOf(api: TypeScriptApi, config: string): ts.Program {
    const known = this.loaded.get(config);
    const current = known?.revision === this.revision ? known : this.load(api, config, known);
    this.loaded.delete(config);
    this.loaded.set(config, current);
    for (const oldest of [...this.loaded.keys()].slice(0, -MAX_PROGRAMS)) this.loaded.delete(oldest);
    return current.program;
  }

  private load(api: TypeScriptApi, config: string, earlier: LoadedProgram | undefined): LoadedProgram {
    const system = this.system(api);
    const parse = (file: string): ts.ParsedCommandLine | undefined =>
      api.getParsedCommandLineOfConfigFile(file, undefined, { ...system, onUnRecoverableConfigFileDiagnostic() {} });
    const parsed = parse(config);
    if (!parsed) throw new Error(`TypeScript ${api.version} cannot read ${config}`);
    const options = JSON.stringify(parsed.options);
    const kept = earlier?.options === options ? earlier.sources : undefined;
    const sources = new Map<string, ts.SourceFile>();
    const { readFile, fileExists, directoryExists, getDirectories } = system;
    const host = {
      ...api.createCompilerHost(parsed.options),
      ...{ readFile, fileExists, directoryExists, getDirectories },
      getCurrentDirectory: () => dirname(config),
      getParsedCommandLine: parse,
      useSourceOfProjectReferenceRedirect: () => true,
      getSourceFile(file: string, version: ts.ScriptTarget | ts.CreateSourceFileOptions): ts.SourceFile | undefined {
        const text = readFile(file);
        if (text === undefined) return undefined;
        const old = kept?.get(file);
        sources.set(file, old?.text === text ? old : api.createSourceFile(file, text, version));
        return sources.get(file);
      },
    };
    // A listing of the disk lacks the files that exist only as unsaved text.
    const unsaved = [...this.texts.keys()].filter(
      (file) => file.startsWith(`${dirname(config)}/`) && !api.sys.fileExists(file),
    );
    const rootNames = [...parsed.fileNames, ...unsaved];
    const program = api.createProgram({
      rootNames,
      options: parsed.options,
      projectReferences: parsed.projectReferences,
      host,
    });
    return { sources, options, program, revision: this.revision };
  }

  /** The disk, with the unsaved texts and the view's packages laid over it. */
  private system({ sys }: TypeScriptApi): ts.System {
    const texts = new Map([...Object.entries(this.shown), ...this.texts]);
    const folders = new Set([...texts.keys()].flatMap((file) => [...selfAndAncestors(dirname(file))]));
    const foldersIn = (parent: string): string[] =>
      [...folders].filter((each) => dirname(each) === parent).map((each) => each.slice(parent.length + 1));
    return {
      ...sys,
      readFile: (file) => texts.get(file) ?? sys.readFile(file),
      fileExists: (file) => texts.has(file) || sys.fileExists(file),
      directoryExists: (folder) => folders.has(folder.replace(/\/$/, "")) || sys.directoryExists(folder),
      getDirectories: (folder) => [...new Set([...sys.getDirectories(folder), ...foldersIn(folder)])],
    };
  }
}
