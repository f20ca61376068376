import { closeSync, fstatSync, openSync, readSync } from "node:fs";
import { OLDER_FILES } from "../../common/review/call-log/files.ts";
import { RotatingFile } from "../store/rotating-file.ts";

/** What waits in memory for a full disk to have room again. */
const MAX_BACKLOG_LENGTH = 4 * 2 ** 20;
/** Opening the file anew this often is how a log that the user deleted comes back. */
const REOPEN_MS = 1000;

/** One of the call log's two files. Lines that cannot be written are kept for the next try. */
export class LogFile {
  /** Lines given up because the backlog was full. */
  lost = 0;
  private file: RotatingFile;
  private pending: string[] = [];
  private pendingLength = 0;
  private openedAt = Number.NEGATIVE_INFINITY;

  constructor(
    readonly path: string,
    private maxBytes: number,
  ) {
    this.file = new RotatingFile(path, maxBytes, OLDER_FILES);
  }

  get failure(): unknown {
    return this.file.failure;
  }

  resize(maxBytes: number): void {
    if (maxBytes === this.maxBytes) return;
    this.close();
    this.maxBytes = maxBytes;
    this.file = new RotatingFile(this.path, maxBytes, OLDER_FILES);
  }

  add(record: object): void {
    const line = `${JSON.stringify(record)}\n`;
    if (this.failure && this.pendingLength + line.length > MAX_BACKLOG_LENGTH) {
      this.lost++;
      return;
    }
    this.pending.push(line);
    this.pendingLength += line.length;
  }

  flush(): void {
    if (this.pending.length === 0) return;
    if (performance.now() - this.openedAt > REOPEN_MS) this.reopen();
    let written = 0;
    for (const text of this.pending) {
      this.file.write(text);
      if (this.failure) break;
      this.pendingLength -= text.length;
      written++;
    }
    this.pending.splice(0, written);
  }

  close(): void {
    this.flush();
    this.file.close();
  }

  private reopen(): void {
    // A line that a crash cut off must not swallow the next one.
    if (this.openedAt < 0 && endsMidLine(this.path)) this.file.write("\n");
    this.openedAt = performance.now();
    this.file.close();
  }
}

function endsMidLine(path: string): boolean {
  try {
    const descriptor = openSync(path, "r");
    const last = Buffer.from("\n");
    readSync(descriptor, last, 0, 1, Math.max(0, fstatSync(descriptor).size - 1));
    closeSync(descriptor);
    return last.toString() !== "\n";
  } catch {
    // There is no file yet, or the write that follows reports what is wrong with it.
    return false;
  }
}
