import { CHECK_BEFORE_REPEATING, RigError } from "../../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../../common/json.ts";
import { LIMITS, mebibytes } from "../../../common/limits.ts";
import { joinParts, lineSplitter } from "../../../common/lines.ts";
import type { ToolResult } from "../../../common/results.ts";
import { LinkError } from "../../link/errors.ts";
import { type BodyReader, HttpClient, type HttpResponse, type HttpTarget } from "../../link/http.ts";
import type { Progress, RequestContext } from "../../model/backend.ts";

const HEADERS = { "content-type": "application/json", accept: "application/x-ndjson, text/event-stream, */*" };
/** These come from the web server, before any tool is looked at. */
const REFUSALS = [400, 401, 403, 404, 405, 406, 415];

/** MCP Steroid's own way to call a tool, and the only one that reports progress. Hanging up cancels a script. */
export class Bridge {
  private readonly client: HttpClient;

  constructor({ url, headers }: HttpTarget) {
    this.client = new HttpClient({ url: `${url}/tools/call/stream`, headers });
  }

  call(name: string, input: JsonObject, { signal, progress }: RequestContext): Promise<ToolResult> {
    let abort = (): void => {};
    const exchange = new Promise<ToolResult>((resolve, reject) => {
      signal.throwIfAborted();
      const giveUp = (reason: unknown): void => {
        delivery.abandon();
        reject(reason);
      };
      const onLine = (parts: Buffer[]): void => {
        // The older bridge sends the same objects as server-sent events.
        const event = parseJson(
          joinParts(parts)
            .toString()
            .replace(/^data:/, ""),
        );
        if (!isObject(event)) return;
        if (event.type === "progress") progress(event as Progress);
        else if (event.type === "result" && isObject(event.result)) resolve(event.result as ToolResult);
        else if (event.type === "error") reject(failed(name, event.message));
      };
      const lost = (message: string): LinkError => new LinkError(message, { delivered: true });
      const onOverflow = (): void => giveUp(lost(`the answer is larger than ${mebibytes(LIMITS.backendMessageBytes)}`));
      const respond = ({ status }: HttpResponse): BodyReader | undefined => {
        if (status !== 200) {
          giveUp(new LinkError(`HTTP ${status}`, { delivered: !REFUSALS.includes(status), status }));
          return undefined;
        }
        const feed = lineSplitter(LIMITS.backendMessageBytes, { onLine, onOverflow });
        const end = (): void => {
          feed(Buffer.from("\n"));
          reject(lost("the server sent no answer"));
        };
        return { data: feed, end };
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

function failed(tool: string, message: unknown): RigError {
  return new RigError("backend_error", `MCP Steroid failed during ${tool}: ${String(message)}`, {
    ran: "unknown",
    next: CHECK_BEFORE_REPEATING,
  });
}
