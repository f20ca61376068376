const NEWLINE = 0x0a;

export interface LineHandlers {
  /** A line as the chunks it arrived in, its newline included, so that a relay need not copy it. */
  onLine(parts: Buffer[]): void;
  /** A line past the limit has ended. Only its first and last chunks were kept. */
  onOverflow(head: Buffer, tail: Buffer): void;
}

/** Gives a chunk in pieces that each lie in one line. A line's last piece includes its newline. */
export function cutAtNewlines(chunk: Buffer, onPiece: (piece: Buffer, endsLine: boolean) => void): void {
  for (let start = 0; start < chunk.length; ) {
    const newline = chunk.indexOf(NEWLINE, start);
    const end = newline < 0 ? chunk.length : newline + 1;
    onPiece(end - start === chunk.length ? chunk : chunk.subarray(start, end), newline >= 0);
    start = end;
  }
}

/** Splits a byte stream into lines in linear time, holding at most `maxBytes`. Returns the function to feed. */
export function lineSplitter(maxBytes: number, handlers: LineHandlers): (chunk: Buffer) => void {
  let parts: Buffer[] = [];
  let size = 0;
  const onPiece = (piece: Buffer, endsLine: boolean): void => {
    size += piece.length;
    parts.push(piece);
    const overflowed = size > maxBytes;
    if (overflowed) parts.splice(1, parts.length - 3);
    if (!endsLine) return;
    const line = parts;
    parts = [];
    size = 0;
    if (overflowed) handlers.onOverflow(line[0] as Buffer, Buffer.concat(line.slice(-2)));
    else handlers.onLine(line);
  };
  return (chunk) => cutAtNewlines(chunk, onPiece);
}

export function joinParts(parts: Buffer[]): Buffer {
  return parts.length === 1 ? (parts[0] as Buffer) : Buffer.concat(parts);
}

export function sizeOf(parts: readonly Buffer[]): number {
  return parts.reduce((sum, part) => sum + part.length, 0);
}
