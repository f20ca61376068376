const [CR, LF, SPACE, COLON] = [0x0d, 0x0a, 0x20, 0x3a];
/** A longer field or event name is none that rig looks for. */
const NAME_BYTES = 64;
const BYTE_ORDER_MARK = /^\xef\xbb\xbf/;

export interface EventHandlers {
  /** The next piece of an event's data. */
  onData(piece: Buffer): void;
  /** All of the data has come. */
  onEvent(name: string): void;
}

/**
 * Splits a byte stream into server-sent events. Returns the function to feed. The usual parsers give an event as one
 * string, and making that for a large result would hold up the daemon.
 */
export function eventSplitter({ onData, onEvent }: EventHandlers): (chunk: Buffer) => void {
  let name = "";
  let hasData = false;
  let field = "";
  let place: "field" | "colon" | "value" = "field";
  let afterCr = false;

  const beginValue = (): void => {
    field = field.replace(BYTE_ORDER_MARK, "");
    place = "colon";
    if (field === "event") name = "";
    if (field !== "data") return;
    if (hasData) onData(Buffer.of(LF));
    hasData = true;
  };

  const readLine = (piece: Buffer): void => {
    let from = 0;
    if (place === "field") {
      const colon = piece.indexOf(COLON);
      field = extended(field, colon < 0 ? piece : piece.subarray(0, colon));
      if (colon < 0) return;
      from = colon + 1;
      beginValue();
    }
    if (from === piece.length) return;
    if (place === "colon" && piece[from] === SPACE) from++;
    place = "value";
    if (field === "data") onData(piece.subarray(from));
    else if (field === "event") name = extended(name, piece.subarray(from));
  };

  const endLine = (): void => {
    if (place === "field" && field === "") {
      if (hasData) onEvent(name || "message");
      name = "";
      hasData = false;
    } else if (place === "field") {
      beginValue();
    }
    field = "";
    place = "field";
  };

  return (chunk) => {
    const next = (byte: number, from: number): number => {
      const at = chunk.indexOf(byte, from);
      return at < 0 ? chunk.length : at;
    };
    let [cr, lf] = [-1, -1];
    for (let start = 0; start < chunk.length; ) {
      if (cr < start) cr = next(CR, start);
      if (lf < start) lf = next(LF, start);
      const end = Math.min(cr, lf);
      const completesCrLf = afterCr && lf === start;
      afterCr = end < chunk.length && end === cr;
      if (end > start) readLine(chunk.subarray(start, end));
      if (end < chunk.length && !completesCrLf) endLine();
      start = end + 1;
    }
  };
}

function extended(name: string, piece: Buffer): string {
  return name + piece.toString("latin1", 0, NAME_BYTES - name.length);
}
