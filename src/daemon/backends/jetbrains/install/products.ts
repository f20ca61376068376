import { extname } from "node:path";

export interface Product {
  /** What follows the colon in `shop:goland`. All editions share it. */
  readonly id: string;
  readonly name: string;
  /** `productCode` of each edition. */
  readonly codes: readonly string[];
  /** How its folders are named, before the version. */
  readonly folders: readonly string[];
  /** The extensions of the languages that it is made for. */
  readonly madeFor: readonly string[];
  /** Those that it also understands, by itself or with a common plugin. */
  readonly alsoKnows: readonly string[];
  /** Where its MCP server starts looking for a port, in the versions that give each product its own. */
  readonly mcpPort: number;
}

export const COMMON_MCP_PORT = 64342;

const JVM = "java kt kts groovy gradle scala";
const WEB = "js jsx mjs cjs ts tsx mts cts vue svelte css scss less html";
const NATIVE = "c h cc cpp cxx hh hpp";
const PYTHON = "py pyi ipynb";

const words = (text: string): string[] => text.split(" ").filter(Boolean);

function product(
  id: string,
  name: string,
  codes: string,
  folders: string,
  port: number,
  made = "",
  also = "",
): Product {
  const lists = { codes: words(codes), folders: words(folders), madeFor: words(made), alsoKnows: words(also) };
  return { id, name, ...lists, mcpPort: COMMON_MCP_PORT + port };
}

export const PRODUCTS: readonly Product[] = [
  product("idea", "IntelliJ IDEA", "IU IC", "IntelliJIdea IdeaIC", 0, JVM, `${WEB} ${PYTHON} go php rb rs sql`),
  product("android-studio", "Android Studio", "AI", "AndroidStudio AndroidStudioPreview", 0, JVM, NATIVE),
  product("clion", "CLion", "CL", "CLion", 20, NATIVE, `${WEB} ${PYTHON} rs sql`),
  product("datagrip", "DataGrip", "DB", "DataGrip", 60, "sql"),
  product("dataspell", "DataSpell", "DS", "DataSpell", 0, PYTHON, "sql"),
  product("goland", "GoLand", "GO", "GoLand", 80, "go", `${WEB} sql`),
  product("phpstorm", "PhpStorm", "PS", "PhpStorm", 100, "php", `${WEB} sql`),
  product("pycharm", "PyCharm", "PY PC", "PyCharm PyCharmCE", 120, PYTHON, `${WEB} sql`),
  product("rider", "Rider", "RD", "Rider", 140, "cs fs vb razor cshtml", `${WEB} ${NATIVE} sql`),
  product("rubymine", "RubyMine", "RM", "RubyMine", 160, "rb erb", `${WEB} sql`),
  product("rustrover", "RustRover", "RR", "RustRover", 180, "rs", `${WEB} sql`),
  product("webstorm", "WebStorm", "WS", "WebStorm", 200, WEB, "sql"),
  product("mps", "MPS", "MPS", "MPS", 0, "mps", "java"),
];

const SOURCE_EXTENSIONS = new Set(PRODUCTS.flatMap(({ madeFor }) => madeFor));

/** Also for a product that rig has never heard of, which then goes by its name. */
export function productOf({ code, name }: { code?: string; name?: string }): Product {
  const known =
    PRODUCTS.find(({ codes }) => codes.includes(code ?? "")) ?? PRODUCTS.find((each) => name?.includes(each.name));
  const id =
    (name ?? code ?? "")
      .toLowerCase()
      .match(/[a-z\d]+/g)
      ?.join("-") ?? "jetbrains";
  return known ?? product(id, name || "JetBrains IDE", code ?? "", "", 0);
}

/** Reads a folder's name such as `GoLand2026.2`. */
export function productOfFolder(folderName: string): { product: Product; version: string } | undefined {
  const [, prefix, version] = /^([A-Za-z]+)(\d{4}\.\d[\d.]*)$/.exec(folderName) ?? [];
  const product = PRODUCTS.find(({ folders }) => folders.includes(prefix ?? ""));
  return product && { product, version: version as string };
}

/** Whether it is made for the file's language (true), does not know it (false), or neither. */
export function suitsFile({ madeFor, alsoKnows }: Product, file: string): boolean | undefined {
  const extension = extname(file).slice(1).toLowerCase();
  if (madeFor.includes(extension)) return true;
  return madeFor.length > 0 && SOURCE_EXTENSIONS.has(extension) && !alsoKnows.includes(extension) ? false : undefined;
}

/** 252 for `2025.2.1`, `252.23892.409` or `IU-252.23892.409`. */
export function baselineOf(versionOrBuild: string): number | undefined {
  const [, year, release, baseline] = /^(?:20(\d\d)\.(\d)|(?:[A-Z]+-)?(\d{3})\.)/.exec(versionOrBuild) ?? [];
  return Number(baseline ?? `${year}${release}`) || undefined;
}

/** The first release that has an MCP server of its own, 2025.2. */
export const FIRST_MCP_BASELINE = 252;
