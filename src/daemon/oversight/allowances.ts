import { randomBytes } from "node:crypto";
import type { Logger } from "pino";
import * as z from "zod";
import { Emitter } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import { type Scope, scopeSchema } from "../../config/sections/policy.ts";
import { KeptFile } from "../store/kept-file.ts";
import { matcherFor, type Subject } from "./scope.ts";

const allowanceSchema = z.object({ id: z.string(), scope: scopeSchema, expiresAt: z.number() });

export type Allowance = z.infer<typeof allowanceSchema>;

/** What `rigctl allow` has granted. Stored, since a night's run outlasts a restart. */
export class Allowances {
  readonly changed = new Emitter();
  private readonly file: KeptFile<{ allowances: Allowance[] }>;
  private all: Allowance[];

  constructor(log: Logger) {
    this.file = new KeptFile("allowances.json", 1, z.object({ allowances: z.array(allowanceSchema) }), log);
    this.all = this.file.read()?.allowances ?? [];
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
      next: "Free some disk space, then run `rigctl allow --revoke all`.",
    });
  }

  problems(): Problem[] {
    return this.file.problems();
  }

  private replace(allowances: Allowance[]): void {
    this.all = allowances;
    this.file.save({ allowances });
    this.changed.emit();
  }
}
