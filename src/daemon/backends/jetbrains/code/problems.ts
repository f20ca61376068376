import pLimit from "p-limit";
import * as z from "zod";
import { Declined } from "../../../../code-tools/inquiry.ts";
import type { Diagnostic } from "../../../../code-tools/provider.ts";
import { confirmFresh } from "./freshness.ts";
import type { CodeIde } from "./ide.ts";

const TIMEOUT_MS = 45_000;

const problem = z.object({ severity: z.string(), line: z.int().positive(), column: z.int().positive() });
const builtIn = z.object({ errors: z.array(problem.extend({ description: z.string() })) });
const plugin = z.object({
  problems: z.array(problem.extend({ message: z.string() })),
  analysisFresh: z.literal(true).nullish(),
});

/** An IDE reports no problem in a file whose language needs a plugin that it lacks. */
export function isMadeFor(ide: CodeIde, file: string): boolean {
  return ide.servers[0].suits?.(file) ?? !ide.workspace.mentions.isSource(file);
}

export async function diagnostics(ide: CodeIde, { files }: { files: string[] }): Promise<Diagnostic[]> {
  await confirmFresh(ide, files);
  const check = async (file: string): Promise<Diagnostic[]> => {
    const found = await problemsIn(ide, ide.relative(file));
    if (found.length === 0 && !isMadeFor(ide, file)) throw new Declined();
    return found.map(({ severity, line, column, message }): Diagnostic => {
      const start = { line: line - 1, character: column - 1 };
      return {
        file,
        range: { start, end: start },
        message,
        severity: severity === "ERROR" ? "error" : severity === "WARNING" ? "warning" : "hint",
      };
    });
  };
  const limit = pLimit(2);
  return (await Promise.all(files.map((file) => limit(check, file)))).flat();
}

async function problemsIn(ide: CodeIde, path: string): Promise<z.output<typeof plugin>["problems"]> {
  if (!ide.has("get_file_problems")) return (await ide.json("ide_diagnostics", plugin, { file: path })).problems;
  const { errors } = await ide.json(
    "get_file_problems",
    builtIn,
    { filePath: path, errorsOnly: false },
    { timeout: TIMEOUT_MS },
  );
  return errors.map((each) => ({ ...each, message: each.description }));
}
