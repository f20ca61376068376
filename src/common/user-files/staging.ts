import { randomBytes } from "node:crypto";
import {
  accessSync,
  chmodSync,
  chownSync,
  closeSync,
  constants,
  existsSync,
  fsyncSync,
  linkSync,
  lstatSync,
  mkdirSync,
  openSync,
  rmSync,
  type Stats,
  unlinkSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join } from "node:path";
import { writeAtomically } from "../files.ts";
import { selfAndAncestors } from "../paths.ts";
import { type Content, contentOf, holds, sameContent } from "./content.ts";
import { accessOf, Draft } from "./draft.ts";
import { editsFolder, rescuedFolder } from "./folders.ts";
import { merge, startsWith } from "./merge.ts";
import { copyAttributes, isOpenForWriting } from "./syscalls.ts";

const MAX_TRIES = 20;
const ANY_WRITE_PERMISSION = 0o222;

export const newStagingId = (): string => randomBytes(6).toString("hex");

/** What a draft held when it was last carried over, for the next daemon if this one is killed. */
export const carriedOver = (path: string): string => `${path}.carried`;

export interface DraftOptions {
  readonly name?: string;
  /** The file whose mode, owner and attributes it gets, if not the one that it replaces. */
  readonly like?: string;
  /** For a file that is like no other. */
  readonly mode?: number;
}

/** Throws for a file that its owner has made read-only, which a rename would replace without complaint. */
export function checkWritable(file: string, stats: Stats = lstatSync(file)): void {
  if (!(stats.mode & ANY_WRITE_PERMISSION)) throw Object.assign(new Error("it is read-only"), { code: "EACCES" });
  accessSync(file, constants.W_OK);
  accessSync(dirname(file), constants.W_OK);
}

export function mustKeepInode({ nlink, uid, gid }: Stats): boolean {
  const self = process.getuid?.();
  return nlink > 1 || (self !== 0 && (uid !== self || !process.getgroups?.().includes(gid)));
}

/** The drafts of one write to users' files, and afterwards the files that they replaced. */
export class Staging {
  /** Copies of other writers' bytes that could not be merged into their files. */
  readonly rescued: { file: string; copy: string }[] = [];
  readonly drafts: Draft[] = [];
  readonly folders = new Set<string>();
  private readonly placeFor = new Map<string, string>();
  private readonly unmerged = new WeakMap<Draft, Buffer>();

  constructor(
    /** Where drafts go if they can, the best first. Beside their files they would get in the way of git and `rm -r`. */
    readonly places: readonly string[] = [editsFolder()],
    readonly id = newStagingId(),
  ) {}

  folderIn(place: string): string {
    return join(place, `.rig-${this.id}`);
  }

  /** Writes what a file is to hold, not yet flushed to the disk. */
  stage(file: string, content: Content, { name, like = file, mode }: DraftOptions = {}): Draft {
    const [replaced, model] = [file, like].map((path) => lstatSync(path, { throwIfNoEntry: false }));
    if (replaced) checkWritable(file, replaced);
    const path = join(this.made(this.placeOf(file, model && like)), name ?? randomBytes(4).toString("hex"));
    if (content) writeFileSync(path, content, { flag: "wx", mode: model ? 0o600 : mode });
    if (content && model) {
      // Only what differs is set: a file system with no owners or modes refuses even a call that changes nothing.
      const { uid, gid, mode: given } = lstatSync(path);
      if ((uid !== model.uid || gid !== model.gid) && !mustKeepInode(model)) chownSync(path, model.uid, model.gid);
      copyAttributes(like, path);
      if (given !== model.mode) chmodSync(path, model.mode);
    }
    return this.adopt(new Draft(path, file, content, replaced && mustKeepInode(replaced), accessOf(replaced)));
  }

  adopt(draft: Draft): Draft {
    this.drafts.push(draft);
    return draft;
  }

  /** Changes one file from `expected` to `next`. False if it holds something else. */
  replace(file: string, expected: Content, next: Content, options?: DraftOptions): boolean {
    const draft = this.stage(file, next, options);
    if (next) {
      const descriptor = openSync(draft.path, "r");
      fsyncSync(descriptor);
      closeSync(descriptor);
    }
    return draft.put(expected, next);
  }

  /** Changes a file that others may be changing too. False if it has gone, or `change` gives nothing. */
  amend(file: string, change: (current: Buffer) => Content): boolean {
    for (let tries = 0; tries < MAX_TRIES; tries++) {
      const current = contentOf(file);
      const next = current && change(current);
      if (!next) return false;
      if (sameContent(next, current) || this.replace(file, current, next)) return true;
    }
    return false;
  }

  /**
   * Whoever opened a file before it was replaced still writes to the old one. This carries such bytes over, and says
   * whether it is certain that no more can come.
   */
  carryOver(draft: Draft): boolean {
    const { path, file, content: base } = draft;
    if (!base || !existsSync(path)) return true;
    const isClosed = isOpenForWriting(path) === false;
    const found = contentOf(path);
    if (!found || found.equals(base) || sameContent(found, this.unmerged.get(draft))) return isClosed;
    const withLateBytes = (current: Buffer): Content => {
      if (startsWith(found, base)) return Buffer.concat([current, found.subarray(base.length)]);
      const { bytes, conflicts } = merge(base, found, current);
      return conflicts ? undefined : bytes;
    };
    if (this.amend(file, withLateBytes)) {
      draft.content = found;
      writeAtomically(carriedOver(path), found);
    } else if (!holds(file, found)) this.rescue(draft, found);
    return isClosed;
  }

  /** Keeps bytes that have no place in their file. */
  rescue(draft: Draft, bytes: Buffer): void {
    const copy = join(rescuedFolder(), `${this.id}-${basename(draft.path)}`, draft.file);
    writeAtomically(copy, bytes);
    if (!this.unmerged.has(draft)) this.rescued.push({ file: draft.file, copy });
    this.unmerged.set(draft, bytes);
  }

  /** Those of its folders that lie among the user's files. */
  get inWorkTree(): string[] {
    return [...this.folders].filter((folder) => !this.places.includes(dirname(folder)));
  }

  remove(folders: Iterable<string> = this.folders): void {
    for (const folder of folders) rmSync(folder, { recursive: true, force: true });
  }

  /** A file with no neighbour to take after is made where it belongs, so that it inherits what files there do. */
  private placeOf(file: string, like: string | undefined): string {
    const parent = dirname(file);
    if (!like || dirname(like) !== parent) return nearestFolder(file);
    const place = this.placeFor.get(parent) ?? this.places.find((each) => this.reaches(each, like)) ?? parent;
    this.placeFor.set(parent, place);
    return place;
  }

  /** Only a try shows it: mounts, quotas and encryption all keep files apart that have one device number. */
  private reaches(place: string, file: string): boolean {
    try {
      const link = join(this.made(place), "link");
      linkSync(file, link);
      unlinkSync(link);
      return true;
    } catch (error) {
      // Its folder may be in the course of deletion, which a draft made beside it would hold up.
      if (!existsSync(file)) throw error;
      return false;
    }
  }

  private made(place: string): string {
    const folder = this.folderIn(place);
    if (existsSync(folder)) return folder;
    this.folders.add(folder);
    mkdirSync(folder, { mode: 0o700, recursive: place === editsFolder() });
    if (!this.places.includes(place)) writeFileSync(join(folder, ".gitignore"), "*\n");
    return folder;
  }
}

export function nearestFolder(file: string): string {
  return [...selfAndAncestors(dirname(file))].find((folder) => existsSync(folder)) as string;
}
