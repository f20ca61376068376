import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { RigError } from "../../common/errors.ts";
import { realPath } from "../../common/paths.ts";
import { LanguageService } from "../../gen/rig/v1/languages_pb.ts";
import type { LanguageServers } from "../backends/headless/index.ts";
import type { CodeFeature } from "../tools/code-feature.ts";
import { type ControlService, implement } from "./service.ts";

export function languageService(code: CodeFeature, servers: LanguageServers): ControlService {
  return implement(LanguageService, {
    async listLanguages({ projectPath, searchPath }) {
      if (!isAbsolute(projectPath) || !existsSync(projectPath)) {
        throw new RigError("not_found", `There is no folder ${projectPath}.`, {
          next: "Pass a project's absolute path.",
        });
      }
      const [workspace, release] = (await code.runner()).workspaces.hold(realPath(projectPath));
      const { languages, problems } = await servers.survey(workspace, searchPath).finally(release);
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
