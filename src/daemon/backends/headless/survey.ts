import { type RigError, toRigError } from "../../../common/errors.ts";
import { locateServer, type Seeker } from "./locate.ts";
import type { ConfiguredLanguage, LanguageTable } from "./table.ts";

export interface LanguageReport {
  readonly id: string;
  readonly title: string;
  readonly files: number;
  /** The executable, or why there is none to start. */
  readonly server: string | RigError;
}

/** The languages of some files, the most frequent first. */
export function surveyLanguages(
  table: LanguageTable,
  files: readonly string[],
  seeker: Seeker,
): Promise<LanguageReport[]> {
  const counts = new Map<ConfiguredLanguage, number>();
  for (const language of files.flatMap((file) => table.languageOf(file) ?? [])) {
    counts.set(language, (counts.get(language) ?? 0) + 1);
  }
  const reports = [...counts]
    .sort((a, b) => b[1] - a[1])
    .map(async ([language, count]) => {
      const server = await locateServer(language, seeker).then(({ executable }) => executable, toRigError);
      return { id: language.id, title: language.title, files: count, server };
    });
  return Promise.all(reports);
}
