import type { Inquiry } from "./inquiry.ts";
import type { Declaration } from "./symbols.ts";
import { contains } from "./text.ts";
import { eachPaced, groupPaced } from "./tree/pace.ts";

/** Adds the declarations of a name that only the parser finds, such as the members of a type alias or a prototype. */
export async function withOmitted(
  inquiry: Inquiry,
  served: readonly Declaration[],
  name: string,
  files: readonly string[],
): Promise<Declaration[]> {
  const all = [...served];
  const byFile = await groupPaced(
    served.filter((each) => each.name === name),
    ({ file }) => file,
  );
  await eachPaced(files, async (file) => {
    if (!inquiry.workspace.syntaxOf(file)?.grammar) return;
    for (const { range, declares, isExport } of await inquiry.spellings(file, name)) {
      const isNamed = declares?.reach === "global" || (declares?.reach === "member" && declares.containers.length > 0);
      if (!declares || !isNamed || isExport || !["method", "property", "field", "macro"].includes(declares.kind))
        continue;
      if (byFile.get(file)?.some((each) => contains(each.range, range.start))) continue;
      const { kind, containers, extent } = declares;
      all.push({ file, range, name, kind, containers, extent, isParsed: true });
    }
  });
  return all;
}
