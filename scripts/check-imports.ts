import { readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { bundle } from "./build/bundle.ts";

const BASE = ["common", "config", "daemon/model"];
const BACKEND = [
  ...BASE,
  "code-tools",
  "daemon/link",
  "daemon/routing",
  "daemon/store",
  "daemon/system",
  "daemon/ides",
  "daemon/backends/shared",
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
  "daemon/ides": [...BASE, "daemon/routing", "daemon/store", "daemon/system"],
  "daemon/backends/shared": BACKEND,
  "daemon/backends/endpoint": BACKEND,
  "daemon/backends/headless": BACKEND,
  "daemon/backends/jetbrains": BACKEND,
  "daemon/backends/steroid": BACKEND,
  "daemon/backends/vscode": BACKEND,
  "daemon/backends/remote": BACKEND,
  "daemon/calls": CORE,
  "daemon/tools": [...CORE, "code-tools", "daemon/calls"],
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
  const imports = readFileSync(join("src", file), "utf8").matchAll(/\b(?:from|import)\s*\(?"(\.[^"]+)"/g);
  return [...imports]
    .map((match) => join(dirname(file), match[1] as string))
    .filter((target) => !allowed.some((folder) => isUnder(target, folder)))
    .map((target) => `src/${file} may not import src/${target}`);
}

const sources = readdirSync("src", { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
const inShim = await bundle("src/shim/main.ts", "dist/rig-mcp.cjs", { write: false });
const faults = [
  ...sources.flatMap(faultsOf),
  ...inShim
    .filter((input) => input.includes("node_modules"))
    .map((input) => `The shim may only use Node's built-ins, not ${input}`),
];
console.log(faults.join("\n") || `The imports of ${sources.length} files go the right way.`);
process.exitCode = faults.length > 0 ? 1 : 0;
