import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { RigError } from "../../common/errors.ts";
import { realPath } from "../../common/paths.ts";
import { LanguageService } from "../../gen/rig/v1/languages_pb.ts";
import type { Survey } from "../backends/headless/survey.ts";
import { type ControlService, implement } from "./service.ts";

export function languageService(survey: (root: string, searchPath: string) => Promise<Survey>): ControlService {
  return implement(LanguageService, {
    async listLanguages({ projectPath, searchPath }) {
      if (!isAbsolute(projectPath) || !existsSync(projectPath)) {
        throw new RigError("not_found", `There is no folder ${projectPath}.`, {
          next: "Pass a project's absolute path.",
        });
      }
      const { languages, problems } = await survey(realPath(projectPath), searchPath);
      return {
        problems,
        languages: languages.map(({ server, ...language }) =>
          typeof server === "string"
            ? { ...language, server }
            : { ...language, problemCode: server.code, problem: server.message, mend: server.next },
        ),
      };
    },
  });
}
