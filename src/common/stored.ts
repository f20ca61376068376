import * as z from "zod";
import { messageOf, RigError } from "./errors.ts";
import { readIfExists, writeAtomically } from "./files.ts";
import { inRigHome } from "./home.ts";
import { isObject, parseJson } from "./json.ts";

/** The file may be whole, but this user cannot read it. */
export class Unreadable extends RigError {}

/** One of rig's own JSON files under `state/`. It carries a format version and is replaced atomically. */
export class StoredFile<Data extends object> {
  readonly path: string;

  constructor(
    name: string,
    private readonly version: number,
    private readonly schema: z.ZodType<Data>,
  ) {
    this.path = inRigHome("state", name);
  }

  /** Undefined if there is no file yet. A damaged or unreadable file, or one from a later release, throws and stays as it is. */
  read(): Data | undefined {
    const bytes = this.bytes();
    if (!bytes) return undefined;
    const stored = parseJson(bytes.toString());
    if (!isObject(stored)) throw this.damaged("it is not a JSON object");
    const { version, ...data } = stored;
    if (typeof version === "number" && version > this.version) {
      throw new RigError("unsupported", `${this.path} has format ${version}; this rig reads ${this.version}.`, {
        next: "Upgrade rig.",
      });
    }
    const parsed = this.schema.safeParse(data);
    if (!parsed.success) throw this.damaged(z.prettifyError(parsed.error));
    return parsed.data;
  }

  write(data: Data): void {
    writeAtomically(this.path, `${JSON.stringify({ version: this.version, ...data })}\n`);
  }

  private bytes(): Buffer | undefined {
    try {
      return readIfExists(this.path);
    } catch (cause) {
      throw new Unreadable("invalid_file", `${this.path} cannot be read: ${messageOf(cause)}.`, {
        next: "Check its owner and its permissions, then run `rigctl restart`.",
        cause,
      });
    }
  }

  private damaged(cause: string): RigError {
    return new RigError("invalid_file", `${this.path} is damaged: ${cause}.`, {
      next: "Restore it, or move it away to start afresh.",
    });
  }
}
