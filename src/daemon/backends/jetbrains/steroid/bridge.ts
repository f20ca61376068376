import { CHECK_BEFORE_REPEATING, RigError } from "../../../../common/errors.ts";
import { isObject, type JsonObject } from "../../../../common/json.ts";
import { cutAtNewlines } from "../../../../common/wire/lines.ts";
import type { BodyReader } from "../../../link/body.ts";
import { Decoder } from "../../../link/decode.ts";
import { LinkError } from "../../../link/errors.ts";
import { HttpClient, type HttpResponse, type HttpTarget } from "../../../link/http.ts";
import type { Progress, RequestContext } from "../../../model/backend.ts";
import type { Reply } from "../../../model/reply.ts";

const HEADERS = { "content-type": "application/json", accept: "application/x-ndjson, text/event-stream, */*" };
/** These come from the web server, before any tool is looked at. */
const REFUSALS = [400, 401, 403, 404, 405, 406, 415];

/** MCP Steroid's own way to call a tool, and the only one that reports progress. Hanging up cancels a script. */
export class Bridge {
  private readonly client: HttpClient;

  constructor({ url, headers }: HttpTarget) {
    this.client = new HttpClient({ url: `${url}/tools/call/stream`, headers });
  }

  call(name: string, input: JsonObject, { signal, progress }: RequestContext): Promise<Reply> {
    let abort = (): void => {};
    const exchange = new Promise<Reply>((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (reason: unknown): void => {
        delivery.abandon();
        reject(reason);
      };
      const onEvent = (event: unknown): void => {
        if (!isObject(event)) return;
        if (event.type === "progress") progress(event as Progress);
        else if (event.type === "result" && isObject(event.result)) resolve(event.result as Reply);
        else if (event.type === "error") reject(failed(name, event.message));
      };
      const respond = ({ status }: HttpResponse): BodyReader | undefined => {
        if (status !== 200) {
          giveUp(new LinkError(`HTTP ${status}`, { delivered: !REFUSALS.includes(status), status }));
          return undefined;
        }
        return readLines(onEvent, () => reject(new LinkError("the server sent no answer", { delivered: true })));
      };
      const body = JSON.stringify({ name, arguments: input });
      const delivery = this.client.send({ method: "POST", headers: HEADERS, body }, respond, reject);
      abort = () => giveUp(signal.reason);
      signal.addEventListener("abort", abort);
    });
    return exchange.finally(() => signal.removeEventListener("abort", abort));
  }

  close(): void {
    this.client.close();
  }
}

/** Reads the JSON object on each line. The older bridge puts `data:` before it, as for a server-sent event. */
function readLines(onValue: (value: unknown) => void, ended: () => void): BodyReader {
  const decoder = new Decoder();
  let begun = false;
  const onPiece = (piece: Buffer, endsLine: boolean): void => {
    const from = begun ? 0 : piece.indexOf("{");
    if (from >= 0) decoder.push(piece.subarray(from));
    begun = from >= 0 && !endsLine;
    if (endsLine) onValue(decoder.takeValue());
  };
  const end = (): void => {
    onValue(decoder.takeValue());
    ended();
  };
  return { data: (chunk) => cutAtNewlines(chunk, onPiece), end };
}

function failed(tool: string, message: unknown): RigError {
  return new RigError("backend_error", `MCP Steroid failed during ${tool}: ${String(message)}`, {
    ran: "unknown",
    next: CHECK_BEFORE_REPEATING,
  });
}
