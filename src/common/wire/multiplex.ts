import { Duplex, type Readable, type Writable } from "node:stream";

// Many connections over one pair of pipes, for a share over stdio. A frame is its type (1 byte), its
// channel (4), its payload's length (4) and the payload. Each data frame is acknowledged once it has been
// read, so a slow agent holds up no other. Node's HTTP/2 would do this, but aborts when it runs on pipes.

const FRAME = { greeting: 0x01, open: 0x02, data: 0x03, taken: 0x04, close: 0x05 } as const;
const FORMAT_VERSION = 1;
const HEADER_BYTES = 9;
const MAX_PAYLOAD_BYTES = 32 * 1024;
/** Data frames that one channel may have under way. */
const WINDOW = 16;
/** More than the windows of all channels can hold, so only an end that does not read gets here. */
const MAX_UNWRITTEN_FRAMES = 4096;
const NOTHING = Buffer.alloc(0);

type Send = (type: number, payload?: Buffer) => void;

export interface MultiplexEvents {
  /** The other end speaks this format. */
  greeted?(): void;
  /** It has opened a connection. */
  connection?(channel: Duplex): void;
  ended(cause: string): void;
}

export class Multiplexer {
  private readonly channels = new Map<number, Channel>();
  private unread: Buffer = NOTHING;
  private unwritten = 0;
  private lastId = 0;
  private over = false;

  constructor(
    input: Readable,
    private readonly output: Writable,
    private readonly events: MultiplexEvents,
  ) {
    input.on("data", (chunk) => this.feed(chunk)).on("close", () => this.end("it ended"));
    for (const stream of [input, output]) stream.on("error", (error) => this.end(error.message));
  }

  /** Only the end that listens greets, and only it opens connections. */
  greet(): void {
    this.send(FRAME.greeting, FORMAT_VERSION);
  }

  open(): Duplex {
    this.send(FRAME.open, ++this.lastId);
    return this.channel(this.lastId);
  }

  end(cause: string): void {
    if (this.over) return;
    this.over = true;
    for (const channel of this.channels.values()) channel.destroy();
    this.events.ended(cause);
  }

  private channel(id: number): Channel {
    const channel = new Channel((type, payload) => this.send(type, id, payload));
    this.channels.set(id, channel);
    return channel.on("close", () => this.channels.delete(id));
  }

  private send(type: number, id: number, payload: Buffer = NOTHING): void {
    if (++this.unwritten > MAX_UNWRITTEN_FRAMES) this.end("it does not read");
    if (this.over) return;
    const header = Buffer.alloc(HEADER_BYTES);
    header.writeUInt8(type, 0);
    header.writeUInt32BE(id, 1);
    header.writeUInt32BE(payload.length, 5);
    this.output.write(Buffer.concat([header, payload]), () => this.unwritten--);
  }

  private feed(chunk: Buffer): void {
    if (this.over) return;
    let bytes = Buffer.concat([this.unread, chunk]);
    while (bytes.length >= HEADER_BYTES && !this.over) {
      const length = bytes.readUInt32BE(5);
      const end = HEADER_BYTES + length;
      if (length <= MAX_PAYLOAD_BYTES && bytes.length < end) break;
      const fits =
        length <= MAX_PAYLOAD_BYTES &&
        this.receive(bytes.readUInt8(0), bytes.readUInt32BE(1), bytes.subarray(HEADER_BYTES, end));
      if (!fits) this.end("it printed what this version's `rig-mcp --listen` would not");
      bytes = bytes.subarray(end);
    }
    this.unread = bytes;
  }

  /** False for a frame that breaks the format. One for a channel that has just closed is normal. */
  private receive(type: number, id: number, payload: Buffer): boolean {
    const channel = this.channels.get(id);
    if (type === FRAME.data) return channel?.deliver(payload) ?? true;
    if (type === FRAME.taken) channel?.credit();
    else if (type === FRAME.close) channel?.hangUp();
    else if (type === FRAME.open && !channel) this.events.connection?.(this.channel(id));
    else if (type === FRAME.greeting && id === FORMAT_VERSION) this.events.greeted?.();
    else return false;
    return true;
  }
}

/** One connection. Like a socket that allows no half-open state, it closes when either side ends it. */
class Channel extends Duplex {
  private room = WINDOW;
  private untaken = 0;
  private hungUp = false;
  private writing: { rest: Buffer; done(): void } | undefined;

  constructor(private readonly send: Send) {
    // A frame that fits under the mark is acknowledged unread, and the default mark depends on the version of Node.
    super({ allowHalfOpen: false, readableHighWaterMark: MAX_PAYLOAD_BYTES });
    this.on("finish", () => this.destroy());
  }

  deliver(payload: Buffer): boolean {
    if (++this.untaken > WINDOW) return false;
    if (!this.hungUp && this.push(payload)) this._read();
    return true;
  }

  credit(): void {
    this.room = Math.min(WINDOW, this.room + 1);
    this.flush();
  }

  /** What has arrived is still read. What is written from now on goes nowhere. */
  hangUp(): void {
    if (!this.hungUp) this.push(null);
    this.hungUp = true;
    this.flush();
  }

  override _read(): void {
    for (; this.untaken > 0; this.untaken--) this.send(FRAME.taken);
  }

  override _write(chunk: Buffer, _encoding: string, done: () => void): void {
    this.writing = { rest: chunk, done };
    this.flush();
  }

  override _destroy(error: Error | null, done: (error: Error | null) => void): void {
    if (!this.hungUp) this.send(FRAME.close);
    this.hungUp = true;
    done(error);
  }

  private flush(): void {
    const { writing } = this;
    if (!writing) return;
    for (; this.room > 0 && writing.rest.length > 0 && !this.hungUp; this.room--) {
      this.send(FRAME.data, writing.rest.subarray(0, MAX_PAYLOAD_BYTES));
      writing.rest = writing.rest.subarray(MAX_PAYLOAD_BYTES);
    }
    if (writing.rest.length > 0 && !this.hungUp) return;
    this.writing = undefined;
    writing.done();
  }
}
