import { dirname } from "node:path";
import { SourceText } from "../../../../code-tools/text.ts";
import { eachPaced } from "../../../../code-tools/tree/pace.ts";
import type { ServerContext } from "../server-spec.ts";
import { constraintOf, type GoBuild, holds, optionsIn, SANITIZERS } from "./go-constraints.ts";

/** A function, method, type, variable or constant, as gofmt writes it. */
const DECLARATION = /^(?:func (?:\((?:\w+ )?\*?(\w+)[^)]*\) )?|type |var |const )(\w+)/gm;

interface GoFile {
  readonly constraint: string;
  readonly packageName: string | undefined;
  readonly names: readonly string[];
}

/**
 * The project's tags that only add files, such as `integration`. gopls builds with one set of tags, so one that would
 * put a file out of the build, or bring in a second declaration of a name, stays off.
 */
export async function addingTags({ root, files, read }: ServerContext, host: GoBuild): Promise<string[]> {
  const packages = new Map<string, GoFile[]>();
  const foldersOf = new Map<string, Set<string>>();
  const textOf = (file: string): string => SourceText.of(file, read)?.text ?? "";
  const sources = files.filter(
    (file) => file.endsWith(".go") && !/\/(vendor|testdata)\//.test(file.slice(root.length)),
  );
  await eachPaced(sources, (file) => {
    for (const tag of optionsIn(constraintOf(file, textOf(file)))) {
      if (SANITIZERS.includes(tag)) continue;
      foldersOf.set(tag, (foldersOf.get(tag) ?? new Set<string>()).add(dirname(file)));
      packages.set(dirname(file), []);
    }
  });
  await eachPaced(sources, (file) => packages.get(dirname(file))?.push(describe(file, textOf(file))));
  const tags = [...host.tags];
  await eachPaced(foldersOf, ([tag, folders]) => {
    const [before, after] = [
      { ...host, tags },
      { ...host, tags: [...tags, tag] },
    ];
    if ([...folders].every((folder) => onlyAdds(packages.get(folder) ?? [], before, after))) tags.push(tag);
  });
  return [...new Set(tags)];
}

function describe(file: string, text: string): GoFile {
  const packageName = /^package (\w+)/m.exec(text)?.[1];
  const declared = [...text.matchAll(DECLARATION)].filter(([, , name]) => name !== "_" && name !== "init");
  return {
    constraint: constraintOf(file, text),
    packageName: packageName?.replace(/_test$/, ""),
    names: declared.map(([, receiver, name]) => `${packageName} ${receiver} ${name}`),
  };
}

function onlyAdds(files: readonly GoFile[], before: GoBuild, after: GoBuild): boolean {
  const built = files.filter(({ constraint }) => holds(constraint, after));
  const old = files.filter(({ constraint }) => holds(constraint, before));
  if (!old.every((file) => built.includes(file)) || new Set(built.map((file) => file.packageName)).size > 1)
    return false;
  return built
    .filter((file) => !old.includes(file))
    .every((file) => {
      const names = new Set(file.names);
      return built.every((other) => other === file || !other.names.some((name) => names.has(name)));
    });
}
