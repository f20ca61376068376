import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Overlay } from "../../../code-tools/provider.ts";
import { readSource } from "../../../code-tools/text.ts";
import { eachPaced } from "../../../code-tools/tree/pace.ts";
import { isLink, listing } from "../../../common/disk.ts";
import { selfAndAncestors } from "../../../common/paths.ts";

export interface ShadowRequest {
  /** Each path of the project lies under it, whole. */
  readonly prefix: string;
  readonly root: string;
  /** Those that are copied. Whatever lies beside them or their folders is linked to. */
  readonly files: readonly string[];
  readonly overlay: Overlay;
  read(file: string): Buffer | undefined;
}

/**
 * Brings a private copy of a project up to the disk and an overlay, for a compiler that reads only files. A file is
 * written only if it differs, so that the compiler's cache stays right and warm.
 */
export async function updateShadow({ prefix, root, files, overlay, read }: ShadowRequest): Promise<void> {
  const copied = new Set([...files, ...Object.keys(overlay)]);
  const folders = new Set([root, ...[...copied].map(dirname)].flatMap((folder) => [...selfAndAncestors(folder)]));
  await eachPaced([...folders].sort(), async (folder) => {
    const copy = join(prefix, folder);
    if (isLink(copy)) rmSync(copy);
    mkdirSync(copy, { recursive: true });
    // A relative path may lead out of the project, or into an ignored folder.
    const linked = new Set(listing(folder).map(({ name }) => join(folder, name)));
    await eachPaced(listing(copy), (entry) => {
      const path = join(folder, entry.name);
      const stays = copied.has(path)
        ? entry.isFile()
        : folders.has(path) || (entry.isSymbolicLink() && linked.has(path));
      if (!stays) rmSync(join(prefix, path), { recursive: true, force: true });
    });
    await eachPaced(linked, (path) => {
      if (!copied.has(path) && !folders.has(path) && !isLink(join(prefix, path)))
        symlinkSync(path, join(copy, basename(path)));
    });
  });
  await eachPaced(copied, (file) => {
    const [text, copy] = [overlay[file], join(prefix, file)];
    const bytes = text === undefined ? read(file) : text === null ? undefined : Buffer.from(text);
    if (!bytes) rmSync(copy, { force: true });
    else if (!existsSync(copy) || !readSource(copy)?.equals(bytes)) writeFileSync(copy, bytes);
  });
}
