import { relative } from "node:path";
import { extensionOf, GUESTS } from "../../../code-tools/file-types.ts";
import type { Place, Point } from "../../../code-tools/provider.ts";
import { someOf } from "../../../code-tools/render.ts";
import { hasByteOrderMark } from "../../../code-tools/text.ts";
import { isForeign } from "../../../code-tools/tree/ignores.ts";
import { possibleUsers, unreadScripts } from "../../../code-tools/users.ts";
import type { Workspace } from "../../../code-tools/workspace.ts";
import { isInside, realPath } from "../../../common/paths.ts";
import { uriOf } from "./convert.ts";
import { anchorsOf, load } from "./loading.ts";
import type { LanguageServer } from "./server.ts";

/** One question's stay with one server. It gathers the reasons why the answer may be partial. */
export class Visit {
  readonly incomplete: string[] = [];

  constructor(
    readonly server: LanguageServer,
    readonly workspace: Workspace,
    readonly signal: AbortSignal,
  ) {}

  label(file: string): string {
    return relative(this.workspace.root, file);
  }

  /** Opens files, and waits for any loading that this sets off. */
  async open(files: readonly string[]): Promise<void> {
    const { server } = this;

    await load(server, files);
    if (!(await server.untilReady())) this.incomplete.push(`${server.name} is still loading the project.`);
    const { message } = server.complaint;
    if (message) this.incomplete.push(`${server.name} reports: ${message.trim().slice(0, 300)}`);
  }

  /** As `open`, for a question that needs the files only to be loaded. */
  async reach(files: readonly string[]): Promise<void> {
    const { tree } = this.workspace;
    const anchors = await anchorsOf(
      this.server,
      files.filter((file) => tree.tracks(file)),
    );
    await this.open([...anchors, ...files.filter((file) => !tree.tracks(file))]);
  }

  /** Has the server load every file that could use the symbol at `point`. Returns the name and those files. */
  async loadUsers(point: Point): Promise<{ name: string; files: string[] }> {
    const { language, site } = this.server;
    const { mentions } = this.workspace;
    await this.open([point.file]);
    const { name, spelling: all, importers } = await possibleUsers(mentions, point, mentions.textOf(point.file));
    const files = [...new Set([...all, ...importers])].filter((file) =>
      language.extensions.includes(extensionOf(file)),
    );
    const guests = all.filter((file) => GUESTS[language.id]?.includes(extensionOf(file)) && !files.includes(file));
    if (guests.length > 0) {
      this.incomplete.push(
        `${name} also stands in ${someOf(guests.map((file) => this.label(file)))}, which ${this.server.name} does not read.`,
      );
    }
    this.incomplete.push(...(await unreadScripts(this.workspace, name, point.file)));
    const caveat = language.caveat?.(site);
    if (caveat) this.incomplete.push(caveat);
    // A server that reads such a file from the disk may count the mark as a column.
    const marked = (file: string): boolean => hasByteOrderMark(mentions.bytesOf(file) ?? Buffer.alloc(0));
    const wanted = language.loadsAll ? files.filter(marked) : files;
    if (wanted.length > language.maxOpen && !language.indexes) {
      this.incomplete.push(
        `${wanted.length} files spell ${name}. Beyond ${language.maxOpen}, only those in the project's configuration were searched.`,
      );
    }
    await this.reach(wanted.slice(0, language.maxOpen));
    await this.noteUnbuilt(files);
    return { name, files };
  }

  /** Owns up to those of these files that the server passes over. */
  async noteUnbuilt(files: readonly string[]): Promise<void> {
    const { server } = this;
    const { isBuilt } = server.language;
    const built = isBuilt && (await Promise.all(files.map((file) => isBuilt(server, uriOf(file)))));
    const unbuilt = files.filter((_, index) => built?.[index] === false).map((file) => this.label(file));
    if (unbuilt.length > 0) this.incomplete.push(`${someOf(unbuilt)} is in no build that ${server.name} knows.`);
  }

  /** Drops what a server found in deleted files, nested worktrees, libraries and ignored folders. */
  own<Item extends Pick<Place, "file">>(found: readonly Item[]): Item[] {
    const { tree, root } = this.workspace;
    const ignored = new Set<string>();
    const real = new Map([...new Set(found.map(({ file }) => file))].map((file) => [file, realPath(file)]));
    const kept = found.flatMap((item) => {
      const file = real.get(item.file) as string;
      if (isInside(file, root) && tree.tracks(file)) return [{ ...item, file }];
      if (tree.tracks(item.file)) return [item];
      const folder = tree.leftOutAround(file) ?? tree.leftOutAround(item.file);
      if (folder) ignored.add(folder);
      return [];
    });
    const hidden = [...ignored].filter((folder) => !isForeign(folder)).map((folder) => this.label(folder));
    if (hidden.length > 0)
      this.incomplete.push(`More was found in ${someOf(hidden)}, which is ignored or lies elsewhere.`);
    return kept;
  }
}
