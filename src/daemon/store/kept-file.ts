import { renameSync } from "node:fs";
import type { Logger } from "pino";
import type * as z from "zod";
import { messageOf, RigError } from "../../common/errors.ts";
import { mendForWrite } from "../../common/home.ts";
import type { Problem } from "../../common/problem.ts";
import { StoredFile, Unreadable } from "../../common/stored.ts";

/** Stored state that the daemon can work without: a fault in reading or saving it is reported, and stops nothing. */
export class KeptFile<Data extends object> {
  private readonly file: StoredFile<Data>;
  /** Why the file is left as it is. What it holds is unknown, and what is saved stays in memory. */
  leftAlone: RigError | undefined;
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
      if (error instanceof Unreadable) this.leaveAlone("state_unreadable", error);
      else this.setAside(error);
      this.log.warn(this.damage);
      return undefined;
    }
  }

  save(data: Data): void {
    if (this.leftAlone) {
      const message = `${this.file.path} is not saved, since what it holds would be lost.`;
      this.unsaved = { code: "state_unsaved", message, mend: this.leftAlone.next };
      return;
    }
    try {
      this.file.write(data);
      this.unsaved = undefined;
    } catch (error) {
      const message = `${this.file.path} could not be saved: ${messageOf(error)}.`;
      this.unsaved = { code: "state_unsaved", message, mend: `${mendForWrite(error)} The next change saves it.` };
      this.log.error(this.unsaved);
    }
  }

  problems(): Problem[] {
    return [this.damage, this.unsaved].filter((problem) => problem !== undefined);
  }

  private setAside(error: RigError): void {
    const aside = `${this.file.path}.damaged-${Date.now()}`;
    try {
      renameSync(this.file.path, aside);
      this.damage = {
        code: "state_damaged",
        message: error.message,
        mend: `rig started afresh and kept it as ${aside}.`,
      };
    } catch {
      this.leaveAlone("state_damaged", error);
    }
  }

  private leaveAlone(code: string, error: RigError): void {
    this.leftAlone = error;
    this.damage = { code, message: error.message, mend: error.next };
  }
}
