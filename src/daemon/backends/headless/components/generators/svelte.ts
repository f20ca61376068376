import { join } from "node:path";
import { svelte2tsx } from "svelte2tsx";
import { piecesOf } from "../../../../../code-tools/languages/markup.ts";
import type { Generate, Span, SpanMapping } from "../translation.ts";
import { helperIn, installed, modulePath, notInstalled, referring } from "./project.ts";
import { bracedShorthands, copiesAmong, groupsOf, type SpanPair, segmentsOf, spanOf } from "./spans.ts";

/** What svelte-check hides: the label `$:`, commas that name what it depends on, and repeated attributes. */
const IGNORED = { inScript: [2695, 7028], inTemplate: [1117, 2300, 2454, 17001] };
const HIDDEN = /(\/\*Ωignore_startΩ\*\/.*?\/\*Ωignore_endΩ\*\/)/dgs;
const STORE = /let (\$\S+) = __sveltets_2_store_get\(([^()]+)\)/dg;

/** An exported variable is a prop. The generated code names it in the props' value and in their type. */
function exportLinks(code: string, isExported: (name: string) => boolean): Span[][] {
  const start = code.lastIndexOf("\nreturn { props: ") + "\nreturn { props: ".length;
  const groups = new Map<string, Span[]>();
  const exported = code.slice(start, code.lastIndexOf(", slots: "));
  for (const { 0: name, index } of exported.matchAll(/(?<!\.)[\p{ID_Continue}$]+/gu)) {
    if (isExported(name)) groups.set(name, [...(groups.get(name) ?? []), [start + index, start + index + name.length]]);
  }
  return [...groups.values()];
}

export const generate: Generate = ({ root, file, text }, read) => {
  const svelte = installed("svelte", file, read);
  const pieces = [...piecesOf(text, "svelte")];
  const blocks = pieces.filter(({ role }) => role === "script");
  const isTsFile = blocks.some(({ tag = "" }) => /\slang=["']?(ts|typescript)\b/.test(tag));
  const options = { filename: file, isTsFile, version: svelte?.version, emitJsDoc: true };
  const { code, map, exportedNames } = svelte2tsx(text, options);
  const scripts = blocks.map(spanOf);
  const hidden = groupsOf(HIDDEN, code).flat();
  const isIn = (spans: readonly Span[], at: number): boolean => spans.some(([start, end]) => start <= at && at < end);
  const mapping = (pair: SpanPair, navigates: boolean): SpanMapping => ({
    ...pair,
    navigates,
    reports: true,
    ignoredCodes: isIn(scripts, pair.source[0]) ? IGNORED.inScript : IGNORED.inTemplate,
  });
  const segments = segmentsOf(map.mappings, text, code).flatMap(({ source, generated: [start, end] }): SpanPair[] => {
    const visibleEnd = Math.min(end, hidden.find(([from]) => from >= start)?.[0] ?? end);
    return isIn(hidden, start) ? [] : [{ source, generated: [start, visibleEnd] }];
  });
  // An error in code that stands for a tag or a block is reported where that starts.
  const rewritten = segments
    .filter(({ source, generated }) => code.slice(...generated) !== text.slice(...source))
    .map(({ source: [at, end], generated }): SpanPair => {
      const start = Math.min(at, end - (/[\w$]*$/.exec(text.slice(Math.max(0, end - 100), end))?.[0].length ?? 0));
      return { source: [start, start + 1], generated };
    });
  const module = {
    path: modulePath(file, isTsFile ? "ts" : "js", read),
    text: code,
    mappings: [
      ...copiesAmong(segments, text, code).map((pair) => mapping(pair, true)),
      ...rewritten.map((pair) => mapping(pair, false)),
    ],
    links: [...groupsOf(STORE, code), ...exportLinks(code, (name) => exportedNames.has(name))],
  };
  const elements = svelte && join(svelte.folder, "svelte-html.d.ts");
  const own = elements && read(elements) !== undefined ? [elements] : [];
  const names = ["svelte-shims-v4.d.ts", ...(own.length > 0 ? [] : ["svelte-jsx-v4.d.ts"])];
  const helpers = names.map((name) => helperIn(svelte?.owner ?? root, name));
  const isTooOld = svelte && Number.parseInt(svelte.version, 10) < 4;
  return {
    modules: [referring(module, [...own, ...helpers.map(({ path }) => path)])],
    helpers,
    scripts,
    shorthands: bracedShorthands(pieces, text),
    syntaxErrors: [],
    whyUnchecked: isTooOld ? "Only Svelte 4 and later are checked." : svelte ? undefined : notInstalled("svelte"),
  };
};
