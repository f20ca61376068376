import type { Logger } from "pino";
import { Emitter } from "../../common/async.ts";
import { messageOf, RigError } from "../../common/errors.ts";
import type { Problem } from "../../common/problem.ts";
import { type ConfigEdit, editConfig, readConfig } from "../../config/file.ts";
import { type Config, configSchema } from "../../config/schema.ts";
import type { Settings } from "../model/host.ts";
import { KeptFile } from "./kept-file.ts";

/** config.json as the daemon sees it. The last good settings are stored, so a restart does not lose a `deny`. */
export class LiveSettings implements Settings {
  readonly changed = new Emitter();
  current: Config;
  private readonly lastGood: KeptFile<Config>;
  private fault: string | undefined;

  constructor(private readonly log: Logger) {
    this.lastGood = new KeptFile("last-good-config.json", 1, configSchema, log);
    this.current = this.lastGood.read() ?? configSchema.parse({});
    this.reload();
    const { leftAlone } = this.lastGood;
    if (this.fault && leftAlone) {
      const message = `${this.fault} The last good settings cannot stand in: ${leftAlone.message}`;
      throw new RigError("invalid_file", message, {
        next: "Mend either file: the defaults might allow what you deny.",
      });
    }
  }

  reload(): void {
    let next: Config;
    try {
      next = readConfig();
      this.fault = undefined;
    } catch (error) {
      if (this.fault !== messageOf(error)) this.log.warn({ fault: messageOf(error) }, "config not loaded");
      this.fault = messageOf(error);
      return;
    }
    if (JSON.stringify(next) === JSON.stringify(this.current)) return;
    this.current = next;
    this.lastGood.save(next);
    this.changed.emit();
  }

  edit(plan: (current: Config) => ConfigEdit[]): void {
    editConfig(plan);
    this.reload();
  }

  problems(): Problem[] {
    const mend = "Correct it. Until then the last good settings hold.";
    return [
      ...(this.fault ? [{ code: "config_invalid", message: this.fault, mend }] : []),
      ...this.lastGood.problems(),
    ];
  }
}
