import { hash } from "node:crypto";
import { existsSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import which from "which";
import { readSource, SourceText } from "../../../../code-tools/text.ts";
import { listing } from "../../../../common/disk.ts";
import { checkoutAt } from "../../../../common/git.ts";
import { inUserHome } from "../../../../common/home.ts";
import { isInside } from "../../../../common/paths.ts";
import type { ServerContext } from "../server-spec.ts";

// Environments are found by their files alone: an interpreter runs whatever its packages' .pth files name.

export const USUAL_ENVIRONMENTS = [".venv", "venv"];

const USUAL_CACHE = process.platform === "darwin" ? "Library/Caches" : ".cache";

const poetryFolder = (): string => join(process.env.XDG_CACHE_HOME || inUserHome(USUAL_CACHE), "pypoetry/virtualenvs");
const pipenvFolders = (): string[] => [".local/share/virtualenvs", ".virtualenvs"].map(inUserHome);
const condaList = (): string => inUserHome(".conda/environments.txt");

/** One of these changes when an environment is made outside a project. */
export const registries = (): string[] => [poetryFolder(), ...pipenvFolders(), condaList()];

const inFolder = (folder: string): string[] => listing(folder).map(({ name }) => join(folder, name));

export const isEnvironment = (folder: string): boolean =>
  ["pyvenv.cfg", "conda-meta"].some((name) => existsSync(join(folder, name)));

/** A file of the project is read as the project's are, and one of the user's environments as it is. */
const textOf = (file: string, { root, read }: ServerContext): string =>
  SourceText.of(file, isInside(file, root) ? read : readSource)?.text ?? "";

/** The environment that was made for the Python project in `folder`. A worktree may borrow its main checkout's. */
export function environmentOf(folder: string, context: ServerContext): string | undefined {
  const checkout = context.isConfined ? undefined : checkoutAt(context.root);
  const twins = checkout?.kind === "worktree" ? [join(checkout.main, relative(context.root, folder))] : [];
  return [folder, ...twins]
    .flatMap((each) => [...inProject(each), ...ofPoetry(each), ...ofPipenv(each, context), ...ofConda(each, context)])
    .find(isEnvironment);
}

function inProject(folder: string): string[] {
  const others = listing(folder).flatMap((entry) => (entry.isFile() ? [] : entry.name));
  return [...USUAL_ENVIRONMENTS, ...others, ".pixi/envs/default"].map((name) => join(folder, name));
}

/** Poetry names an environment after a hash of the project's path. */
function ofPoetry(folder: string): string[] {
  return inFolder(poetryFolder()).filter((each) =>
    each.includes(`-${hash("sha256", folder, "base64url").slice(0, 8)}-py`),
  );
}

/** Pipenv and virtualenvwrapper write the project's path into the environment. */
function ofPipenv(folder: string, context: ServerContext): string[] {
  const environments = pipenvFolders().flatMap(inFolder);
  return environments.filter((each) => textOf(join(each, ".project"), context).trim() === folder);
}

/** A share's agents could name any of the user's environments, and so get to read it. */
function ofConda(folder: string, context: ServerContext): string[] {
  const manifest = ["yml", "yaml"].map((kind) => textOf(join(folder, `environment.${kind}`), context)).join("\n");
  const name = /^name:\s*["']?([\w.-]+)/m.exec(manifest)?.[1];
  if (!name || context.isConfined) return [];
  const environments = textOf(condaList(), context).split("\n");
  return environments.filter((each) => basename(each) === name);
}

/** The first interpreter on the agent's PATH, which has none of an untrusted project. */
export const interpreterOf = ({ path }: ServerContext): string =>
  which.sync("python3", { path, nothrow: true }) ?? "/usr/bin/python3";

export function packageFolders(environment: string): string[] {
  const libraries = listing(join(environment, "lib")).filter((entry) => entry.isDirectory());
  return libraries.map(({ name }) => join(environment, "lib", name, "site-packages")).filter(existsSync);
}

export const versionOf = (environment: string): string | undefined =>
  /(3\.\d+)t?\/site-packages$/.exec(packageFolders(environment)[0] ?? "")?.[1];

/** What its interpreter would import from: its packages, editable installs, and its base's packages if it has them. */
export function searchPathsOf(environment: string, context: ServerContext): string[] {
  const own = packageFolders(environment).flatMap((folder) => {
    const lists = inFolder(folder).filter((file) => file.endsWith(".pth"));
    const lines = lists.flatMap((file) => textOf(file, context).match(/^(?!#|import\s)\S.*/gm) ?? []);
    return [folder, ...lines.map((line) => resolve(folder, line.trim()))];
  });
  const base = baseOf(environment, context);
  return base ? [...own, ...packageFolders(base), join(base, "lib/python3/dist-packages")] : own;
}

/** The installation whose packages a virtual environment sees as well. */
export function baseOf(environment: string, context: ServerContext): string | undefined {
  const settings = textOf(join(environment, "pyvenv.cfg"), context);
  const home = /^home\s*=\s*(.+)/m.exec(settings)?.[1];
  return home && /^include-system-site-packages\s*=\s*true/m.test(settings) ? dirname(home) : undefined;
}
