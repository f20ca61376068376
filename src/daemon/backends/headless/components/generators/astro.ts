import { join } from "node:path";
import { convertToTSX } from "@astrojs/compiler/sync";
import { type Piece, piecesOf } from "../../../../../code-tools/languages/markup.ts";
import type { Generate, GeneratedModule, Span } from "../translation.ts";
import { installed, modulePath, notInstalled, referring } from "./project.ts";
import { bracedShorthands, copiesAmong, segmentsOf, spanOf } from "./spans.ts";

/** A `return` in the frontmatter is allowed. */
const IGNORED = [1108];
const ERROR = 1;

/** A script for the browser is a module of its own. One with attributes is not compiled, and so is JavaScript. */
function browserScript(file: string, script: Piece, index: number): GeneratedModule {
  const isCompiled = /^<script\s*>$/.test(script.tag ?? "");
  return {
    path: `${file}.script-${index}.${isCompiled ? "ts" : "js"}`,
    text: `${script.text}\nexport {};`,
    mappings: [{ source: spanOf(script), generated: [0, script.text.length], navigates: true, reports: isCompiled }],
    links: [],
  };
}

export const generate: Generate = ({ file, text }, read) => {
  const astro = installed("astro", file, read);
  const pieces = [...piecesOf(text, "astro")];
  const options = { filename: file, sourcemap: "external", includeScripts: false, includeStyles: false } as const;
  const { code, map, diagnostics } = convertToTSX(text, options);
  const copies = copiesAmong(segmentsOf(map.mappings, text, code), text, code);
  const module = {
    path: modulePath(file, "tsx", read),
    text: code,
    mappings: copies.map((pair) => ({ ...pair, navigates: true, reports: true, ignoredCodes: IGNORED })),
    links: [],
  };
  const types = astro ? ["env.d.ts", "astro-jsx.d.ts"].map((name) => join(astro.folder, name)) : [];
  const scripts = pieces.filter(({ role }) => role === "script");
  const spanAt = ({ line, column, length }: { line: number; column: number; length: number }): Span => {
    const start = text.split("\n", line - 1).reduce((sum, each) => sum + each.length + 1, column - 1);
    return [start, start + length];
  };
  return {
    modules: [referring(module, types), ...scripts.map((script, index) => browserScript(file, script, index))],
    helpers: [],
    scripts: [...pieces.filter(({ role }) => role === "frontmatter"), ...scripts].map(spanOf),
    shorthands: bracedShorthands(pieces, text),
    syntaxErrors: diagnostics
      .filter(({ severity }) => severity === ERROR)
      .map(({ location, text: message }) => ({ span: spanAt(location), message })),
    whyUnchecked: astro ? undefined : notInstalled("astro"),
  };
};
