import { filterPaced } from "./pace.ts";
import type { ProjectTree } from "./tree.ts";
import { type Unread, unreadableAmong } from "./unreadable.ts";

/** The files that tell servers how to read a project. One that cannot read them guesses, and says nothing. */
export class Manifests {
  private known: Promise<string[]> | undefined;

  constructor(
    private readonly tree: ProjectTree,
    private readonly isManifest: (file: string) => boolean,
  ) {
    tree.changed.on((changes) => {
      if (changes.some(({ path, kind }) => kind !== "changed" && isManifest(path))) this.known = undefined;
    });
  }

  files(): Promise<string[]> {
    this.known ??= filterPaced(this.tree.files, this.isManifest);
    return this.known;
  }

  async unreadable(): Promise<Unread[]> {
    return unreadableAmong(await this.files());
  }
}
