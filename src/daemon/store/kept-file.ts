import { renameSync } from "node:fs";
import type { Logger } from "pino";
import type * as z from "zod";
import { messageOf, RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import { StoredFile } from "../../common/stored.ts";

/** Stored state that the daemon can work without: damage and a full disk are reported, and stop nothing. */
export class KeptFile<Data extends object> {
  private readonly file: StoredFile<Data>;
  private damage: Problem | undefined;
  private unsaved: Problem | undefined;

  constructor(
    name: string,
    version: number,
    schema: z.ZodType<Data>,
    private readonly log: Logger,
  ) {
    this.file = new StoredFile(name, version, schema);
  }

  /** A damaged file is set aside. One from a later release throws, so that this one never overwrites it. */
  read(): Data | undefined {
    try {
      return this.file.read();
    } catch (error) {
      if (!(error instanceof RigError && error.code === "invalid_file")) throw error;
      const aside = `${this.file.path}.damaged-${Date.now()}`;
      renameSync(this.file.path, aside);
      this.damage = {
        code: "state_damaged",
        message: error.message,
        mend: `rig started afresh and kept it as ${aside}.`,
      };
      this.log.warn(this.damage);
      return undefined;
    }
  }

  save(data: Data): void {
    try {
      this.file.write(data);
      this.unsaved = undefined;
    } catch (error) {
      const message = `${this.file.path} could not be saved: ${messageOf(error)}.`;
      this.unsaved = { code: "state_unsaved", message, mend: "Free some disk space; the next change saves it." };
      this.log.error(this.unsaved);
    }
  }

  problems(): Problem[] {
    return [this.damage, this.unsaved].filter((problem) => problem !== undefined);
  }
}
