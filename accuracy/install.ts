import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { inTestTools, ROOT } from "../test/support/package.ts";
import type { Project } from "./projects.ts";

const PACKAGES = join(ROOT, "accuracy", "packages.sh");

/** The servers and compilers that test/real/install/ provides. */
export const TOOL_FOLDERS = [
  inTestTools("basedpyright/node_modules/.bin"),
  inTestTools("go/bin"),
  dirname(process.execPath),
  "/usr/bin",
  "/bin",
  inTestTools("jdtls/bin"),
];

/** The project's folder among the test tools. It is prepared again only when its script changes. */
export function install({ name, prepare }: Pick<Project, "name" | "prepare">): string {
  const folder = inTestTools("accuracy", name);
  const [store, stamp] = [`${folder}.store`, `${folder}.installed`];
  if (existsSync(stamp) && readFileSync(stamp, "utf8") === prepare) return folder;

  console.error(`Installing ${name}`);
  for (const path of [stamp, folder, store]) rmSync(path, { recursive: true, force: true });
  for (const path of [folder, store]) mkdirSync(path, { recursive: true });
  execFileSync("bash", ["-c", `source "$0"\n${prepare}`, PACKAGES], {
    cwd: folder,
    env: { ...process.env, STORE: store, PATH: TOOL_FOLDERS.join(delimiter) },
    stdio: ["ignore", process.stderr, process.stderr],
  });
  writeFileSync(stamp, prepare);
  return folder;
}
