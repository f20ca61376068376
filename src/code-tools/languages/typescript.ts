import type { AssignedExports, Spelling, Syntax } from "./syntax.ts";

/** Exports under another name, CommonJS's exports, and modules that are destructured. */
const REEXPORTS = [
  /\bexport\s+(?:type\s+)?\{(?=[^{}]*\sas\s)[^{}]*\}/,
  /\bexport default [\w$]+;?$/,
  /^([ \t]*)(?:exports = )?module\.exports\s*=\s*(?:[\w.]+\()?\{(?:[^{}]*\}|.*\}\)?;?$|(?:(?!module\.exports\s*=)[\s\S])*?^\1\})/,
  /\bexports(?:\.[\w$]+)?\s*=\s*[\w$.]+;?$/,
  /^(?:const|let|var) \{[^{}]*\} = [\w$]+;?$/,
  /\{[^{}]*\}\s*=\s*(?:await import|require)\(/,
  /\bimport\([^()]*\)\s*\.then\((?:async\s*)?\(\{[^{}]*\}/,
];

const spelt = ({ text, range }: Spelling): string => text.document.getText(range);

const commonJs: AssignedExports = {
  isExport: ({ text, range }) => /\bexports\.$/.test(text.before(range.start)),
  importMarker: "require(",
  // A destructured export keeps its local name, as in TypeScript's own renames, so its bare uses stay.
  renamed(use, newName) {
    const { text, range } = use;
    if (/(?<!\.)\.$|\[["']$/.test(text.before(range.start))) return newName;
    const rest = text.text.slice(text.document.offsetAt(range.end));
    if (!/^[^{};]*\}\s*=[^=>]/.test(rest)) return undefined;
    return /^\s*:/.test(rest) ? newName : `${newName}: ${spelt(use)}`;
  },
};

/** In JSX, a tag that starts with a small letter means an HTML element. */
const objectionTo: Syntax["objectionTo"] = (newName, at) => {
  const { file, text, range } = at;
  if (!/^[a-z]/.test(newName) || !/\.(tsx|jsx?)$/.test(file) || /^[a-z]/.test(spelt(at))) return undefined;
  if (!/(?<![\w$])<$/.test(text.before(range.start)) || text.after(range.end).startsWith(".")) return undefined;
  return { message: `<${newName}> would be an HTML element`, next: "Start a component's name with a capital letter." };
};

/** `exports.name = name` and `name: name`. */
function isExportCopy(at: Spelling): boolean {
  const { file, text, range } = at;
  const operator = text.before(range.start).endsWith("exports.") ? "=" : ":";
  return /\.[cm]?jsx?$/.test(file) && text.after(range.end).replace(/\s|[,;}].*/g, "") === operator + spelt(at);
}

function defaultExportOf({ file, text, range }: Spelling): string | undefined {
  if (!/\bexport default\b|\bmodule\.exports\b/.test(text.before(range.start))) return undefined;
  return /([^/.]+)(\/index)?\.[^/]*$/.exec(file)?.[1];
}

export const typescript: Syntax = {
  id: "typescript",
  title: "TypeScript and JavaScript",
  extensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"],
  usedFrom: [".vue", ".svelte", ".astro"],
  shebang: /^#!.*\b(node|nodejs|deno|bun|tsx|ts-node|zx)\b/,
  runsInPages: true,
  name: /^#?[^#@?!']+$/,
  privatePrefix: "#",
  keywords: `
    await break case catch class const continue debugger default delete do else enum export extends false finally for
    function if implements import in instanceof interface let new null package private protected public return static
    super switch this throw true try typeof var void while with yield`,
  membersMayBeKeywords: true,
  serversAllowClashes: true,
  objectionTo,
  imports: /\b(?:import|export)\s[\w$\s,]{0,200}\{[^{}]*\}\s*from\s*["'](?<module>[^"'\n]*)/g,
  reexports: new RegExp(REEXPORTS.map(({ source }) => source).join("|"), "gm"),
  aliasFor: (name, newName) => `${newName} as ${name}`,
  defaultExportOf,
  isExportCopy,
  assignedExports: commonJs,
  typedFiles: /\.[cm]?tsx?$/,
};
