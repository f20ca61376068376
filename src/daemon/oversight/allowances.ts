import { createHash, randomBytes } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import { matchesWildcard } from "../../common/wildcard.ts";
import { type Scope, scopeSchema } from "../../config/sections/policy.ts";
import type { ShareSettings } from "../../config/sections/remotes.ts";
import type { Host, Settings } from "../model/host.ts";
import { KeptFile } from "../store/kept-file.ts";
import { matcherFor, type Subject } from "./scope.ts";

const grantedShareSchema = z.object({ name: z.string(), digest: z.string() });

const allowanceSchema = z.object({
  id: z.string(),
  scope: scopeSchema,
  expiresAt: z.number(),
  /** Those that `scope.share` matched when it was granted. One that 0.1.0 stored gets them when it is first read. */
  shares: z.array(grantedShareSchema).optional(),
});

type GrantedShare = z.infer<typeof grantedShareSchema>;

export type Allowance = z.infer<typeof allowanceSchema>;

/** A share of the same name with another folder or another entrance is somebody else. */
function grantedShare({ name, path, socket, command, args, env }: ShareSettings): GrantedShare {
  const identity = JSON.stringify([name, path, socket, command, args, env]);
  return { name, digest: createHash("sha256").update(identity).digest("hex") };
}

/** What `rigctl allow` has granted. Stored, since a night's run outlasts a restart. */
export class Allowances {
  readonly changed = new Emitter();
  private readonly file: KeptFile<{ allowances: Allowance[] }>;
  private readonly settings: Settings;
  private all: Allowance[];

  constructor({ log, settings }: Pick<Host, "log" | "settings">) {
    this.settings = settings;
    this.file = new KeptFile("allowances.json", 1, z.object({ allowances: z.array(allowanceSchema) }), log);
    this.all = this.file.read()?.allowances ?? [];
    this.endWithShares();
    settings.changed.on(() => this.endWithShares());
  }

  current(): Allowance[] {
    return this.all.filter(({ expiresAt }) => expiresAt > Date.now());
  }

  covering(subject: Subject, mustNameShare: boolean): Allowance | undefined {
    return this.current().find(({ scope, shares }) => {
      const coversShare = shares ? shares.some(({ name }) => name === subject.agent.share) : !mustNameShare;
      return coversShare && matcherFor(scope)(subject);
    });
  }

  add(given: Scope, forMs: number): Allowance {
    const { data: scope, error } = scopeSchema.safeParse(given);
    if (!scope) {
      const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
      throw new RigError("invalid_arguments", `This cannot be allowed. ${faults.join("; ")}.`, { next: "Correct it." });
    }
    const shares = scope.share === undefined ? undefined : this.sharesMatching(scope.share);
    if (shares?.length === 0) {
      throw new RigError("not_found", `No share matches "${scope.share?.slice(0, 100)}".`, {
        next: "Make the share first: an allowance covers only shares that exist when it is granted.",
      });
    }
    const allowance = { id: randomBytes(3).toString("hex"), scope, expiresAt: Date.now() + forMs, shares };
    this.replace([...this.current(), allowance]);
    return allowance;
  }

  /** Without an id, all of them. */
  revoke(id?: string): Allowance[] {
    const revoked = this.current().filter((allowance) => id === undefined || allowance.id === id);
    if (id !== undefined && revoked.length === 0) {
      throw new RigError("not_found", `There is no allowance "${id.slice(0, 100)}"; it may have run out.`, {
        next: "Run `rigctl allow --list`.",
      });
    }
    this.replace(this.current().filter((allowance) => !revoked.includes(allowance)));
    const unsaved = this.problems().find(({ code }) => code === "state_unsaved");
    if (!unsaved) return revoked;
    throw new RigError("invalid_file", `Revoked only until the daemon restarts. ${unsaved.message}`, {
      ran: "yes",
      next: `${unsaved.mend} Then run \`rigctl allow --revoke all\`.`,
    });
  }

  problems(): Problem[] {
    return this.file.problems();
  }

  private sharesMatching(pattern: string): GrantedShare[] {
    return this.settings.current.shares.filter(({ name }) => matchesWildcard(pattern, name)).map(grantedShare);
  }

  /** Takes each share that has gone or changed out of its allowances, and ends those that have none left. */
  private endWithShares(): void {
    const left = this.all.flatMap((allowance) => {
      if (allowance.scope.share === undefined) return allowance;
      const present = this.sharesMatching(allowance.scope.share);
      const shares =
        allowance.shares?.filter((share) => present.some(({ digest }) => digest === share.digest)) ?? present;
      return shares.length > 0 ? { ...allowance, shares } : [];
    });
    if (!isDeepStrictEqual(left, this.all)) this.replace(left);
  }

  private replace(allowances: Allowance[]): void {
    this.all = allowances;
    this.file.save({ allowances });
    this.changed.emit();
  }
}
