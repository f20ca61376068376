import { closeSync, existsSync, fstatSync, ftruncateSync, mkdirSync, openSync, renameSync, writeSync } from "node:fs";
import { dirname } from "node:path";

/** A private, append-only file that rolls over to `.1`, `.2`, ... and so never grows past its cap. */
export class RotatingFile {
  /** Why the latest write failed, such as a full disk; undefined once one succeeds. */
  failure: unknown;
  private descriptor: number | undefined;
  private size = 0;

  constructor(
    readonly path: string,
    private readonly maxBytes: number,
    private readonly olderFiles: number,
  ) {}

  /** Appends all of `text` or none of it, and never throws. */
  write(text: string): void {
    try {
      const bytes = Buffer.from(text);
      let descriptor = this.open();
      if (this.size > 0 && this.size + bytes.length > this.maxBytes) descriptor = this.rotate();
      if (writeSync(descriptor, bytes) < bytes.length) {
        ftruncateSync(descriptor, this.size);
        throw new Error("the disk is full");
      }
      this.size += bytes.length;
      this.failure = undefined;
    } catch (error) {
      this.failure = error;
    }
  }

  close(): void {
    if (this.descriptor !== undefined) closeSync(this.descriptor);
    this.descriptor = undefined;
  }

  private open(): number {
    if (this.descriptor !== undefined) return this.descriptor;
    mkdirSync(dirname(this.path), { recursive: true, mode: 0o700 });
    this.descriptor = openSync(this.path, "a", 0o600);
    this.size = fstatSync(this.descriptor).size;
    return this.descriptor;
  }

  private rotate(): number {
    this.close();
    for (let age = this.olderFiles; age > 0; age--) {
      const younger = age === 1 ? this.path : `${this.path}.${age - 1}`;
      if (existsSync(younger)) renameSync(younger, `${this.path}.${age}`);
    }
    return this.open();
  }
}
