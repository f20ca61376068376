import type { Problem } from "../../common/problem.ts";
import { DaemonService, type Project } from "../../gen/rig/v1/daemon_pb.ts";
import { LanguageService, type ProjectLanguage } from "../../gen/rig/v1/languages_pb.ts";
import type { DaemonConnection } from "../connection.ts";
import { caller } from "../daemon.ts";
import type { Finding } from "./finding.ts";

/** A language with a smaller share of the files is a few stray scripts, which hardly need a server. */
const MAIN_SHARE = 0.1;

export async function currentProject(daemon: DaemonConnection): Promise<Project | undefined> {
  const { projects } = await daemon.call(DaemonService.method.listProjects, { caller: caller() });
  return projects.find(({ current }) => current);
}

/** A server that waits for the user's trust is the default, and so a problem only for an unattended run. */
export async function checkLanguages(daemon: DaemonConnection, unattended: boolean): Promise<Finding> {
  const project = await currentProject(daemon);
  if (!project) return { summary: "not checked; run this in a project's folder" };
  const request = { projectPath: project.path, searchPath: process.env.PATH };
  const { languages, problems } = await daemon.call(LanguageService.method.listLanguages, request);
  const total = languages.reduce((sum, { files }) => sum + files, 0);
  const matters = ({ files, problemCode }: ProjectLanguage): boolean =>
    files >= total * MAIN_SHARE && (unattended || problemCode !== "untrusted");
  const asProblem = ({ problemCode, problem, mend }: ProjectLanguage): Problem => ({
    code: problemCode,
    message: problem,
    mend,
  });
  const unserved = languages.filter(({ problem }) => problem);
  return {
    summary: `${project.projectName} has ${languages.map(({ title }) => title).join(", ") || "no language that rig knows"}`,
    problems: [...problems, ...unserved.filter(matters).map(asProblem)],
    notes: unserved.filter((language) => !matters(language)).map(asProblem),
  };
}
