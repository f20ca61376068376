import { isDeepStrictEqual } from "node:util";
import type { Logger } from "pino";
import * as z from "zod";
import type { Problem } from "../../common/problem.ts";
import { KeptFile } from "../store/kept-file.ts";

const FORMAT_VERSION = 1;

/** For this long, somebody may still use a name that rig can no longer place. */
export const REMEMBERED_MS = 30 * 24 * 3600_000;

const storedProject = z.object({
  name: z.string(),
  path: z.string(),
  lastIde: z.object({ id: z.string(), departure: z.enum(["crashed", "quit"]).optional(), at: z.number() }).optional(),
  missingSince: z.number().optional(),
});

const storedNames = z.object({ projects: z.array(storedProject), lostAt: z.number().optional() });

export type StoredProject = z.infer<typeof storedProject>;
type StoredNames = z.infer<typeof storedNames>;

/** The projects' names on disk. They are kept twice, since names given afresh could go to other folders than before. */
export class NamesFile {
  /** As found at the start. The file's come before the copy's, which may repeat or contradict them. */
  readonly projects: readonly StoredProject[];
  /** Whether one of the two lacks what the other has. */
  readonly needsSaving: boolean;
  private readonly file: KeptFile<StoredNames>;
  private readonly copy: KeptFile<StoredNames>;
  private readonly lostAt: number | undefined;

  constructor(log: Logger) {
    this.file = new KeptFile("registry.json", FORMAT_VERSION, storedNames, log);
    this.copy = new KeptFile("registry-copy.json", FORMAT_VERSION, storedNames, log);
    const stored = this.file.read();
    const isBroken = this.file.problems().length > 0;
    // To delete the file is to ask for new names.
    const copied = stored || isBroken ? this.copy.read() : undefined;
    const best = stored ?? copied;
    this.projects = [...(stored?.projects ?? []), ...(copied?.projects ?? [])];
    this.lostAt = isBroken && !best ? Date.now() : best?.lostAt;
    this.needsSaving = isBroken || !isDeepStrictEqual(stored, copied);
  }

  /** Whether names were given out lately of which no record is left. */
  get hasLostNames(): boolean {
    return this.lostAt !== undefined && Date.now() - this.lostAt < REMEMBERED_MS;
  }

  save(projects: StoredProject[]): void {
    const data = { projects, lostAt: this.lostAt };
    this.file.save(data);
    this.copy.save(data);
  }

  problems(): Problem[] {
    const lost = {
      code: "names_lost",
      message: "The projects' names were lost. New ones end in a code, so calls and rules with an old name match none.",
      mend: "Restore state/registry.json, or delete it once no agent uses an old name. Then run `rigctl restart`.",
    };
    return [...this.file.problems(), ...this.copy.problems(), ...(this.hasLostNames ? [lost] : [])];
  }
}
