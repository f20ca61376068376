import { statSync } from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod";
import { Emitter } from "../../common/async.ts";
import { RigError, toRigError } from "../../common/errors.ts";
import { checkoutAt } from "../../common/git.ts";
import { userHome } from "../../common/home.ts";
import { isInside, realPath, selfAndAncestors } from "../../common/paths.ts";
import type { Problem } from "../../common/problem.ts";
import { StoredFile } from "../../common/stored.ts";
import { writing } from "../../common/user-files/write.ts";
import type { Settings, Trust } from "../model/host.ts";
import { worktreesOf } from "./choose.ts";
import type { IdeFamily } from "./family.ts";

/** The folders that the user trusts: by `rigctl trust`, or by their own choice in an IDE. */
export class TrustedFolders implements Trust {
  readonly changed = new Emitter();
  private readonly file = new StoredFile("trust.json", 1, z.object({ folders: z.array(z.string()) }));
  private folders: ReadonlySet<string> | undefined;
  private damage: RigError | undefined;

  constructor(
    private readonly families: readonly IdeFamily[],
    private readonly settings: Settings,
  ) {
    settings.changed.on(() => this.changed.emit());
  }

  isTrusted(path: string): boolean {
    return this.suspendedBy(path) === undefined && this.isChosen(path);
  }

  suspendedBy(path: string): string | undefined {
    return this.settings.current.shares.find(
      (share) => !share.readOnly && (isInside(path, share.path) || isInside(share.path, path)),
    )?.name;
  }

  /** What the user chose, and so what an IDE may hold true, whatever is shared. */
  isChosen(path: string): boolean {
    const choice = this.nearestChoice(path);
    if (choice !== undefined) return choice;
    for (const folder of selfAndAncestors(path)) {
      const checkout = checkoutAt(folder);
      if (checkout?.kind !== "worktree") continue;
      const inherited = this.nearestChoice(join(checkout.main, relative(folder, path)));
      // Any downloaded folder can claim to be a worktree. Only the repository's own record proves it.
      return inherited === true && worktreesOf(checkout.main).includes(folder);
    }
    return false;
  }

  /** Which folders may be marked in an IDE now. A mark covers all that is inside its folder, also what the user refused in another IDE. */
  markable(): (path: string) => boolean {
    const refusals = this.families.flatMap((family) => family.refusals?.() ?? []);
    const refused = refusals.filter((folder) => !this.isTrusted(folder));
    return (path) => this.isTrusted(path) && !refused.some((folder) => isInside(folder, path));
  }

  /** Those trusted through rig. A damaged file grants nothing. */
  granted(): ReadonlySet<string> {
    try {
      this.folders ??= new Set(this.file.read()?.folders);
      this.damage = undefined;
    } catch (error) {
      this.damage = toRigError(error);
    }
    return this.folders ?? new Set();
  }

  grant(path: string): void {
    if (!statSync(path, { throwIfNoEntry: false })?.isDirectory()) {
      throw new RigError("not_found", `${path} is not a folder.`, { next: "Give a project's folder." });
    }
    if (isInside(realPath(userHome()), path)) {
      throw new RigError("invalid_arguments", `To trust ${path} would be to trust everything that you download.`, {
        next: "Give a project's folder, or the folder that holds your projects.",
      });
    }
    this.save([...this.granted(), path]);
  }

  revoke(path: string): void {
    const granted = [...this.granted()];
    if (!granted.includes(path) && !this.damage) {
      const around = granted.find((folder) => isInside(path, folder));
      throw new RigError("not_found", `${path} is not in rig's list of trusted folders.`, {
        next: around ? `It lies inside ${around}; revoke that.` : "Run `rigctl trust` to see the list.",
      });
    }
    this.save(granted.filter((folder) => folder !== path));
  }

  checkUndamaged(): void {
    if (this.damage) throw this.damage;
  }

  problems(): Problem[] {
    return this.damage ? [{ code: "state_damaged", message: this.damage.message, mend: this.damage.next }] : [];
  }

  /** Of choices on one and the same folder, trust wins. */
  private nearestChoice(path: string): boolean | undefined {
    const granted = this.granted();
    for (const folder of selfAndAncestors(path)) {
      if (granted.has(folder)) return true;
      const choices = this.families.flatMap((family) => family.choicesOn?.(folder) ?? []);
      if (choices.length > 0) return choices.includes(true);
    }
    return undefined;
  }

  private save(folders: readonly string[]): void {
    this.checkUndamaged();
    const sorted = new Set(folders.toSorted());
    writing(this.file.path, () => this.file.write({ folders: [...sorted] }));
    this.folders = sorted;
    this.changed.emit();
  }
}
