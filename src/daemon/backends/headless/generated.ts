import { isForeign } from "../../../code-tools/tree/ignores.ts";
import { eachPaced } from "../../../code-tools/tree/pace.ts";
import type { ProjectTree, TreeChange } from "../../../code-tools/tree/tree.ts";
import { listing, stampOf, statOf } from "../../../common/disk.ts";

const MAX_ENTRIES = 10_000;

/**
 * The source files in ignored folders, such as a sibling package's `dist`. They are not watched, but code is
 * checked against them, so they are looked at before each check.
 */
export class GeneratedFiles {
  private stamps: Map<string, string> | undefined;
  /** A little early, since a file's time comes from a coarser clock. */
  private readonly since = Date.now() - 100;

  constructor(
    private readonly tree: ProjectTree,
    private readonly isWanted: (file: string) => boolean,
  ) {}

  /** What has changed since the last look, or since this was made. */
  async changes(): Promise<TreeChange[]> {
    const { stamps: before } = this;
    const stamps = new Map<string, string>();
    const changes: TreeChange[] = [];
    await eachPaced(this.files(), (path) => {
      if (!this.isWanted(path)) return;
      const stats = statOf(path);
      stamps.set(path, stampOf(stats));
      const known = before ? before.has(path) : (stats?.birthtimeMs ?? 0) < this.since;
      const same = before ? before.get(path) === stampOf(stats) : (stats?.ctimeMs ?? 0) < this.since;
      if (!same) changes.push({ path, kind: known ? "changed" : "created" });
    });
    for (const path of before?.keys() ?? [])
      if (!stamps.has(path) && !statOf(path)) changes.push({ path, kind: "deleted" });
    this.stamps = stamps;
    return changes;
  }

  private *files(): Generator<string> {
    const folders = this.tree.leftOutFolders;
    let entries = 0;
    for (const folder of folders) {
      if (entries > MAX_ENTRIES) return;
      for (const child of isForeign(folder) ? [] : listing(folder)) {
        entries++;
        if (child.isDirectory()) folders.push(`${folder}/${child.name}`);
        else yield `${folder}/${child.name}`;
      }
    }
  }
}
