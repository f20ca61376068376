import { basename } from "node:path";

const SYSTEMS =
  "aix android darwin dragonfly freebsd illumos ios js linux netbsd openbsd plan9 solaris wasip1 windows zos hurd nacl".split(
    " ",
  );
const ARCHITECTURES =
  "386 amd64 arm arm64 loong64 mips mipsle mips64 mips64le ppc64 ppc64le riscv64 s390x wasm sparc64".split(" ");
const NOT_UNIX = ["js", "plan9", "wasip1", "windows", "zos", "nacl"];
const SUFFIX = new RegExp(`(?:_(${SYSTEMS.join("|")}))?(?:_(${ARCHITECTURES.join("|")}))?(?:_test)?\\.go$`);
/** The toolchain sets these, and a build with one of the others is never meant to succeed. */
const NO_OPTION = /^(unix|cgo|gc|gccgo|go1\.\d+|goexperiment\..*|ignore|tools)$/;
/** Each is set by a flag of its own name. */
export const SANITIZERS = ["race", "msan", "asan"];
const MAX_COMBINED_TAGS = 6;

/** One way to compile a module. */
export interface GoBuild {
  readonly system: string;
  readonly architecture: string;
  readonly cgo: boolean;
  readonly tags: readonly string[];
}

/** When a file is compiled, by its name and its `//go:build` line, as one expression. Empty if always. */
export function constraintOf(file: string, text: string): string {
  const header = text.slice(0, Math.max(0, text.search(/^package\b/m)));
  const line = /^\/\/go:build (.*)/m.exec(header)?.[1];
  const [, system, architecture] = SUFFIX.exec(basename(file)) ?? [];
  return [system, architecture, line && `(${line})`].filter(Boolean).join(" && ");
}

/** The tags in it that a flag sets. */
export function optionsIn(constraint: string): string[] {
  const names = [...new Set(constraint.match(/[\w.]+/g))];
  return names.filter((name) => !NO_OPTION.test(name) && !SYSTEMS.includes(name) && !ARCHITECTURES.includes(name));
}

export function holds(constraint: string, { system, architecture, cgo, tags }: GoBuild): boolean {
  const isSet = (name: string): boolean =>
    [system, architecture, "gc", ...tags].includes(name) ||
    (name === "cgo" && cgo) ||
    name.startsWith("go1.") ||
    (name === "unix" && !NOT_UNIX.includes(system));
  const tokens = constraint.match(/[\w.]+|&&|\|\||[!()]/g) ?? [];
  const take = (token: string): boolean => tokens[0] === token && Boolean(tokens.shift());
  const operand = (): boolean => {
    if (take("!")) return !operand();
    if (!take("(")) return isSet(tokens.shift() ?? "");
    const value = either();
    take(")");
    return value;
  };
  const chain = (operator: string, part: () => boolean): boolean[] => {
    const values = [part()];
    while (take(operator)) values.push(part());
    return values;
  };
  const either = (): boolean => chain("||", () => chain("&&", operand).every(Boolean)).some(Boolean);
  return tokens.length === 0 || either();
}

/** The first of `platforms` on which a file is compiled, with the fewest tags. */
export function buildFor(constraint: string, platforms: readonly GoBuild[]): GoBuild | undefined {
  const subsets: string[][] = [[]];
  for (const tag of optionsIn(constraint).slice(0, MAX_COMBINED_TAGS))
    subsets.push(...subsets.map((tags) => [...tags, tag]));
  for (const platform of platforms) {
    const tags = subsets.find((each) => holds(constraint, { ...platform, tags: each }));
    if (tags) return { ...platform, tags };
  }
  return undefined;
}
