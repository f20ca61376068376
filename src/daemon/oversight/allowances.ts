import { randomBytes } from "node:crypto";
import * as z from "zod";
import { Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import { type Scope, scopeSchema } from "../../config/sections/policy.ts";
import type { Host } from "../model/host.ts";
import { KeptFile } from "../store/kept-file.ts";
import { matcherFor, type Subject } from "./scope.ts";

const allowanceSchema = z.object({ id: z.string(), scope: scopeSchema, expiresAt: z.number() });

export type Allowance = z.infer<typeof allowanceSchema>;

/** What `rigctl allow` has granted. Stored, since a night's run outlasts a restart. */
export class Allowances {
  readonly changed = new Emitter();
  private readonly file: KeptFile<{ allowances: Allowance[] }>;
  private all: Allowance[];

  constructor({ log, settings }: Pick<Host, "log" | "settings">) {
    this.file = new KeptFile("allowances.json", 1, z.object({ allowances: z.array(allowanceSchema) }), log);
    this.all = this.file.read()?.allowances ?? [];
    let { shares } = settings.current;
    settings.changed.on(() => {
      const before = shares;
      shares = settings.current.shares;
      for (const { name, path } of before) {
        if (!shares.some((share) => share.name === name && share.path === path)) this.endWithShare(name);
      }
    });
  }

  current(): Allowance[] {
    return this.all.filter(({ expiresAt }) => expiresAt > Date.now());
  }

  covering(subject: Subject, mustNameShare: boolean): Allowance | undefined {
    return this.current().find(({ scope }) => (!mustNameShare || scope.share) && matcherFor(scope)(subject));
  }

  add(given: Scope, forMs: number): Allowance {
    const { data: scope, error } = scopeSchema.safeParse(given);
    if (!scope) {
      const faults = error.issues.map(({ path, message }) => `${path.join(".")}: ${message}`);
      throw new RigError("invalid_arguments", `This cannot be allowed. ${faults.join("; ")}.`, { next: "Correct it." });
    }
    const allowance = { id: randomBytes(3).toString("hex"), scope, expiresAt: Date.now() + forMs };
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

  /** A later share of that name is somebody else. */
  private endWithShare(name: string): void {
    const others = this.all.filter(({ scope }) => scope.share !== name);
    if (others.length < this.all.length) this.replace(others);
  }

  private replace(allowances: Allowance[]): void {
    this.all = allowances;
    this.file.save({ allowances });
    this.changed.emit();
  }
}
