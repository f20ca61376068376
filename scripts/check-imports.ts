import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundle } from "./build/bundle.ts";

/** Each family of IDEs, with the words that name it. Others may import only its entries, and may not use the words. */
const FAMILIES: Record<string, RegExp> = {
  "daemon/backends/jetbrains": /jetbrains|intellij|goland|steroid|\.idea\b/i,
  "daemon/backends/vscode": /vs ?code(?!-language)|code-server/i,
};
/** The second is for the thread that works on large results. */
const ENTRIES = ["index.ts", "result-tasks.ts"];
const ENTERED_BY_INDEX = [...Object.keys(FAMILIES), "daemon/backends/headless"];
/** The wiring puts the families together. */
const NAMES_NO_IDE = /^(daemon\/(?!wiring\/)|code-tools\/)/;
/** Comments may explain by example, and so may a message, after "such as". */
const EXAMPLES = /^\s*(\/\/|\/\*|\*).*|such as \S+/gm;

const BASE = ["common", "config", "daemon/model"];
const BACKEND = [
  ...BASE,
  "code-tools",
  "daemon/link",
  "daemon/routing",
  "daemon/store",
  "daemon/system",
  "daemon/ides",
];
const CORE = [...BASE, "daemon/link", "daemon/routing", "daemon/registry", "daemon/catalog"];

/** The folders under src/ that each folder may import from, beside itself. The longest match decides. */
const MAY_IMPORT: Record<string, string[]> = {
  common: [],
  gen: [],
  config: ["common"],
  shim: ["common"],
  "code-tools": ["common"],
  extension: ["common", "code-tools"],
  ui: ["common", "gen"],
  cli: ["common", "config", "gen", "daemon/system"],
  "daemon/model": ["common", "config", "code-tools"],
  "daemon/routing": ["common", "daemon/model"],
  "daemon/system": ["common"],
  "daemon/store": BASE,
  "daemon/link": [...BASE, "daemon/system"],
  "daemon/lifecycle": [...BASE, "daemon/system"],
  "daemon/registry": [...BASE, "daemon/routing", "daemon/store"],
  "daemon/catalog": [...BASE, "daemon/store"],
  "daemon/oversight": [...BASE, "daemon/store", "daemon/system"],
  "daemon/screen": [...BASE, "daemon/ides", "daemon/system"],
  "daemon/ides": [...BASE, "daemon/link", "daemon/routing", "daemon/store", "daemon/system"],
  "daemon/backends/endpoint": BACKEND,
  "daemon/backends/headless": BACKEND,
  ...Object.fromEntries(Object.keys(FAMILIES).map((family) => [family, BACKEND])),
  "daemon/backends/remote": BACKEND,
  "daemon/calls": CORE,
  "daemon/tools": [...CORE, "code-tools", "daemon/calls", "daemon/system"],
  "daemon/agents": [...BASE, "daemon/link", "daemon/calls"],
  "daemon/shares": [...CORE, "daemon/store", "daemon/calls", "daemon/agents", "daemon/lifecycle", "daemon/system"],
  "daemon/control": ["common", "config", "gen", "daemon"],
  "daemon/wiring": ["common", "config", "code-tools", "daemon"],
  "daemon/main.ts": ["common", "daemon"],
};

const isUnder = (path: string, folder: string): boolean => `${path}/`.startsWith(`${folder}/`);

function faultsOf(file: string): string[] {
  const [owner] = Object.keys(MAY_IMPORT)
    .filter((folder) => isUnder(file, folder))
    .sort((a, b) => b.length - a.length);
  if (!owner) return [`src/${file} is in a folder that has no rule in scripts/check-imports.ts`];
  const allowed = [owner, ...(MAY_IMPORT[owner] ?? []), "../package.json"];
  const source = readFileSync(join("src", file), "utf8");
  const isPrivate = (target: string): boolean =>
    ENTERED_BY_INDEX.some(
      (folder) => folder !== owner && isUnder(target, folder) && !ENTRIES.includes(target.slice(folder.length + 1)),
    );
  const imports = [...source.matchAll(/\b(?:from|import)\s*\(?"(\.[^"]+)"/g)]
    .map((match) => join(dirname(file), match[1] as string))
    .filter((target) => isPrivate(target) || !allowed.some((folder) => isUnder(target, folder)))
    .map((target) => `src/${file} may not import src/${target}`);
  const code = NAMES_NO_IDE.test(file) ? source.replace(EXAMPLES, "") : "";
  const names = Object.entries(FAMILIES).flatMap(
    ([family, words]) => (family !== owner && words.exec(code)?.[0]) || [],
  );
  return [...imports, ...names.map((word) => `src/${file} may not name an IDE, as "${word}" does`)];
}

/** A search for a type's name should find one type. */
function repeatedTypes(files: readonly string[]): string[] {
  const declaredIn = new Map<string, string>();
  return files.flatMap((file) =>
    [...readFileSync(join("src", file), "utf8").matchAll(/^(?:export )?(?:interface|type|class) (\w+)/gm)].flatMap(
      ([, name = ""]) => {
        const other = declaredIn.get(name);
        declaredIn.set(name, file);
        return other ? [`src/${file} and src/${other} both declare ${name}`] : [];
      },
    ),
  );
}

const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
const inShim = await bundle("src/shim/main.ts", "dist/rig-mcp.cjs", { write: false });
const faults = [
  ...sources.flatMap(faultsOf),
  ...repeatedTypes(sources.filter((file) => !isUnder(file, "gen"))),
  ...inShim
    .filter((input) => input.includes("node_modules"))
    .map((input) => `The shim may only use Node's built-ins, not ${input}`),
];
console.log(faults.join("\n") || `The imports of ${sources.length} files go the right way.`);
process.exitCode = faults.length > 0 ? 1 : 0;
