import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../test/support/sandbox.ts";
import type { Splice } from "./draws.ts";
import { type Reader, readerOf } from "./grammars.ts";
import { install } from "./install.ts";
import type { Project, Units } from "./projects.ts";

const DEPENDENCIES = ["node_modules", ".venv"];
const IGNORED = [...DEPENDENCIES, "target", "__pycache__", ".serena", ".cache"];
const JUDGE_TIMEOUT_S = 300;

export interface Judgement {
  green: boolean;
  output: string;
}

function compileCommands(root: string, { compiler, files }: Units): string {
  const names = execFileSync("bash", ["-c", `printf '%s\\n' ${files}`], { cwd: root, encoding: "utf8" });
  const entry = (file: string) => ({ directory: root, file, command: `${compiler} -c ${file}` });
  return JSON.stringify(names.trim().split("\n").map(entry));
}

/** A copy of a project in a sandbox, committed to git, and found green by its judge. */
export class Workspace {
  readonly files: string[];
  private readonly text: string;
  private baseline?: string;

  private constructor(
    readonly box: Sandbox,
    readonly project: Project,
    readonly root: string,
    readonly reader: Reader,
  ) {
    this.files = this.git("ls-files", "-z").split("\0").filter(Boolean);
    this.text = this.files.map((file) => this.read(file)).join("\n");
  }

  static async open(box: Sandbox, project: Project): Promise<Workspace> {
    const [installed, root] = [install(project), box.path(project.name)];
    execFileSync("cp", ["-a", installed, root]);
    const caches = `${installed}.store/scratch`;
    if (existsSync(caches)) execFileSync("cp", ["-a", caches, box.path("scratch")]);
    else box.files("scratch");
    if (project.units) box.files(root, { "compile_commands.json": compileCommands(root, project.units) });
    box.files(root, { ".gitignore": IGNORED.join("\n") });
    box.repository(root);

    const workspace = new Workspace(box, project, root, await readerOf(project.language));
    const { green, output } = await workspace.judge();
    if (!green) throw new Error(`The judge fails the untouched project:\n${output}`);
    return workspace;
  }

  read(file: string): string {
    return readFileSync(join(this.root, file), "utf8");
  }

  has(file: string): boolean {
    return existsSync(join(this.root, file));
  }

  spells(word: string): boolean {
    return this.text.includes(word);
  }

  apply(splices: readonly Splice[]): void {
    for (const { file, start, end, text } of splices.toSorted((a, b) => b.start - a.start)) {
      const old = this.read(file);
      writeFileSync(join(this.root, file), old.slice(0, start) + text + old.slice(end));
    }
  }

  isChanged(): boolean {
    return this.git("status", "--porcelain") !== "";
  }

  restore(): void {
    this.git("reset", "-q", "--hard");
    this.git("clean", "-qfd");
    // git cannot undo that, and every later verdict would rest on it.
    const folders = DEPENDENCIES.filter((folder) => this.has(folder));
    const caches = ["-not", "-name", "*.pyc", "-not", "-path", "*/.*/*"];
    const find = [...folders, "-type", "f", "-newer", ".gitignore", ...caches];
    const written = folders.length > 0 && execFileSync("find", find, { cwd: this.root, encoding: "utf8" });
    if (written) throw new Error(`A dependency was written to:\n${written}`);
  }

  async judge(): Promise<Judgement> {
    const { judge, tally } = this.project;
    const command = [String(JUDGE_TIMEOUT_S), "bash", "-o", "pipefail", "-c", `exec 2>&1; ${judge}`];
    const env = { SCRATCH: this.box.path("scratch") };
    const { code, stdout } = await this.box.run("timeout", command, { cwd: this.root, env });
    const counted = (tally && stdout.match(tally)?.join("\n")) ?? "";
    if (tally && this.baseline === undefined && !counted) throw new Error(`Nothing matches ${tally} in:\n${stdout}`);
    this.baseline ??= counted;
    if (code !== 0 || counted === this.baseline) return { green: code === 0, output: stdout };
    return { green: false, output: `The matches of ${tally} are not those of the untouched project.\n${stdout}` };
  }

  private git(...args: string[]): string {
    return this.box.git(this.root, ...args);
  }
}
