import { basename, dirname, join } from "node:path";
import {
  type CodeMapping,
  CompilerOptionsResolver,
  createVueLanguagePlugin,
  forEachEmbeddedCode,
  shouldReportDiagnostics,
  type VueCodeInformation,
  type VueCompilerOptions,
  type VueVirtualCode,
} from "@vue/language-core";
import ts from "typescript-6";
import type { Generate, ReadText, Shorthand, Span, SpanMapping } from "../translation.ts";
import { helperIn, installed, modulePath, notInstalled, referring } from "./project.ts";
import { groupsOf } from "./spans.ts";

/** The errors that Vue's generator hides in some places. */
const SOMETIMES_IGNORED = [2339, 2353, 2551, 2561, 6133];
const HELPER_REFERENCE = /^\/\/\/ <reference types="rig\/(.*)" \/>/gm;
/** A registered component is named in a comment, where TypeScript 7 does not search. */
const TAG_IN_COMMENT = /^(\/\*\* @ts-ignore @type \{)( \| typeof __VLS_components.*)\} \*\/$/gm;
/** How a script's components and directives are handed to the template. */
const EXPOSED = /^([\p{ID_Continue}$]+): typeof (\1);$/dgmu;

/** The library's types name the package `typescript`, which is version 7 here and has no such API. */
const compiler = ts as never;

/** A config after those that it extends, and the projects that it refers to. */
function configsFrom(path: string, read: ReadText, follows = true): string[] {
  const host = { useCaseSensitiveFileNames: true, readDirectory: () => [], readFile: read };
  const config = ts.readJsonConfigFile(path, read);
  const fileExists = (file: string): boolean => read(file) !== undefined;
  const parsed = ts.parseJsonSourceFileConfigFileContent(config, { ...host, fileExists }, dirname(path), {}, path);
  const referred = (follows ? (parsed.projectReferences ?? []) : []).map(ts.resolveProjectReferencePath);
  const extended = (config.extendedSourceFiles ?? []).toReversed();
  return [...referred.flatMap((each) => configsFrom(each, read, false)), ...extended, path];
}

function optionsFor(file: string, read: ReadText): VueCompilerOptions {
  const resolver = new CompilerOptionsResolver(compiler, read);
  const [config] = ["tsconfig.json", "jsconfig.json"].flatMap(
    (name) => ts.findConfigFile(dirname(file), (path) => read(path) !== undefined, name) ?? [],
  );
  resolver.addConfig({}, dirname(file));
  for (const path of config ? configsFrom(config, read) : []) {
    // Plugins are the project's code, and the resolver would load them.
    const { plugins: _, ...options } = ts.readConfigFile(path, read).config?.vueCompilerOptions ?? {};
    resolver.addConfig(options, dirname(path));
  }
  return { ...resolver.build(), typesRoot: "rig", extensions: [".vue"] };
}

/** A mapping's parts, and all of them together: `my` and `card` of `my-card` become `MyCard`. */
function mappingsOf({ sourceOffsets, generatedOffsets, lengths, generatedLengths, data }: CodeMapping): SpanMapping[] {
  const reports = (code: number): boolean => shouldReportDiagnostics(data, "ts", code);
  const ignoredCodes = SOMETIMES_IGNORED.filter((code) => !reports(code));
  const features = { navigates: Boolean(data.navigation), reports: reports(0), ignoredCodes };
  const parts = sourceOffsets.map((start, index): SpanMapping => {
    const [at = 0, length = 0] = [generatedOffsets[index], lengths[index]];
    return {
      ...features,
      source: [start, start + length],
      generated: [at, at + (generatedLengths?.[index] ?? length)],
    };
  });
  const hull = (some: readonly SpanMapping[]): SpanMapping[] => {
    const [first, last] = [some[0], some.at(-1)];
    if (!first || !last || first === last) return [];
    return [
      { ...first, source: [first.source[0], last.source[1]], generated: [first.generated[0], last.generated[1]] },
    ];
  };
  const filled = parts.filter(({ generated }) => generated[1] > generated[0]);
  if (!features.navigates && !features.reports) return [];
  return [...hull(filled), ...(filled.length < parts.length ? hull(parts) : []), ...(parts[1] ? filled : parts)];
}

function shorthandsOf({ sourceOffsets, lengths, data }: CodeMapping): Shorthand[] {
  const kind = (data as VueCodeInformation).__shorthandExpression;
  const name: Span = [sourceOffsets[0] ?? 0, (sourceOffsets.at(-1) ?? 0) + (lengths.at(-1) ?? 0)];
  if (!kind) return [];
  return [{ name, whole: name, ...(kind === "html" ? { open: '="', close: '"' } : { open: ": ", close: "" }) }];
}

/** Of the same length, so that the mappings hold. */
const asArray = (_: string, head: string, union: string): string =>
  `${"[".padEnd(head.length)}${union.replaceAll("| typeof", ",       ")}];  `;

export const generate: Generate = ({ root, file, text }, read) => {
  const plugin = createVueLanguagePlugin<string>(compiler, {}, optionsFor(file, read), (id) => id);
  // It keeps each file that it has seen, under a name with this extension.
  const id = join(dirname(file), `${basename(file).slice(0, -4)}.vue`);
  const context = { getAssociatedScript: () => undefined };
  const component = plugin.createVirtualCode?.(
    id,
    "vue",
    ts.ScriptSnapshot.fromString(text),
    context,
  ) as VueVirtualCode;
  const script = [...forEachEmbeddedCode(component)].find(({ id }) => /^script_[jt]sx?$/.test(id));
  plugin.disposeVirtualCode?.(id, component);
  if (!script) throw new Error("Vue's generator gave no script.");
  const { snapshot, mappings, linkedCodeMappings = [] } = script;
  const code = snapshot.getText(0, snapshot.getLength());
  const helpers = [...code.matchAll(HELPER_REFERENCE)].map(([, name = ""]) => helperIn(root, name));
  const linked = linkedCodeMappings.map(
    ({ sourceOffsets: [a = 0], generatedOffsets: [b = 0], lengths: [length = 0] }) =>
      [a, b].map((start): Span => [start, start + length]),
  );
  const module = {
    path: modulePath(file, script.id.slice("script_".length), read),
    text: code.replace(HELPER_REFERENCE, (line) => " ".repeat(line.length)).replace(TAG_IN_COMMENT, asArray),
    mappings: mappings.flatMap(mappingsOf),
    links: [...linked, ...groupsOf(EXPOSED, code)],
  };
  const { template, script: plain, scriptSetup } = component.ir;
  const start = template?.startTagEnd ?? 0;
  const isOtherLanguage = template && template.lang !== "html";
  return {
    modules: [
      referring(
        module,
        helpers.map(({ path }) => path),
      ),
    ],
    helpers,
    scripts: [plain, scriptSetup].flatMap((block): Span[] => (block ? [[block.startTagEnd, block.endTagStart]] : [])),
    shorthands: mappings.flatMap(shorthandsOf),
    syntaxErrors: (template?.errors ?? []).map(({ loc, message }) => ({
      span: [start + (loc?.start.offset ?? 0), start + (loc?.end.offset ?? 0)],
      message,
    })),
    whyUnchecked: isOtherLanguage
      ? `Templates in ${template.lang} are not read.`
      : installed("vue", file, read)
        ? undefined
        : notInstalled("vue"),
  };
};
