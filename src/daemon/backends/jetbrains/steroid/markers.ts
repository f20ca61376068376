import { join } from "node:path";
import { userHome } from "../../../../common/home.ts";
import { isObject, type JsonObject, parseJson } from "../../../../common/json.ts";
import { namesIn } from "../../../system/foreign-files.ts";
import { isLoopback } from "../../../system/listeners.ts";
import { type Claim, isFullPath, isPid, type Marker, readMarker, textIn } from "../install/markers.ts";

/** Where the bridge was before markers named it. */
const OLD_BRIDGE = "/npx/v1";

/** A path on the marker's port. The host is left out: it says `localhost`, while the server has only IPv4. */
interface SteroidRoute {
  readonly path: string;
  readonly headers: Record<string, string>;
}

export interface SteroidClaim extends Claim {
  readonly steroid: { readonly port: number; readonly mcp: SteroidRoute; readonly bridge: SteroidRoute };
}

export const markersFolder = (): string => join(userHome(), ".mcp-steroid", "markers");

export function steroidMarkers(): Marker[] {
  const inFolder = (folder: string, pattern: RegExp): Marker[] =>
    namesIn(folder).flatMap((name) => {
      const pid = Number(pattern.exec(name)?.[1]);
      return (isPid(pid) && readMarker(join(folder, name), (text) => parseMarker(text, pid))) || [];
    });
  return [...inFolder(markersFolder(), /^(\d+)\.mcp-steroid$/), ...inFolder(userHome(), /^\.(\d+)\.mcp-steroid$/)];
}

/** Goes by content: every shape of JSON says `schema: 1`, and both names have held JSON. `pid` is from the name. */
export function parseMarker(text: string, pid: number): SteroidClaim | undefined {
  const json = parseJson(text);
  return isObject(json) ? fromJson(json, pid) : fromText(text, pid);
}

function fromText(text: string, pid: number): SteroidClaim | undefined {
  const url = localUrl(/^(http:\S+\/mcp)\r?$/m.exec(text.split("\n", 1)[0] as string)?.[1]);
  const field = (name: string): string | undefined => new RegExp(`^${name}: (.+)`, "m").exec(text)?.[1];
  if (!url) return undefined;
  const routes = { mcp: { path: url.pathname, headers: {} }, bridge: { path: OLD_BRIDGE, headers: {} } };
  return {
    pid,
    version: field("IDE Version"),
    build: field("IDE Build"),
    steroid: { port: Number(url.port), ...routes },
  };
}

function fromJson(marker: JsonObject, pid: number): SteroidClaim | undefined {
  const { mcpSteroidServer, devrigEndpoint, intellijMcpServer, ide } = marker;
  const mcpUrl = localUrl(textIn(mcpSteroidServer, "mcpUrl") ?? textIn(marker, "mcpUrl"));
  const bridgeUrl = localUrl(textIn(devrigEndpoint, "rpcBaseUrl"));
  const port = (mcpUrl ?? bridgeUrl)?.port;
  if (!port || marker.pid !== pid) return undefined;
  const token = textIn(marker, "token");
  const headers = headersOf(mcpSteroidServer ?? { headers: token && { Authorization: `Bearer ${token}` } });
  const bridge =
    bridgeUrl?.port === port
      ? { path: bridgeUrl.pathname.replace(/\/$/, ""), headers: headersOf(devrigEndpoint) }
      : { path: OLD_BRIDGE, headers };
  return {
    pid,
    name: textIn(ide, "name"),
    version: textIn(ide, "version"),
    build: textIn(ide, "build"),
    installFolder: [marker.ideHome].find(isFullPath),
    builtInPort:
      isObject(intellijMcpServer) && typeof intellijMcpServer.port === "number" ? intellijMcpServer.port : undefined,
    steroid: { port: Number(port), mcp: { path: mcpUrl?.pathname ?? "/mcp", headers }, bridge },
  };
}

function localUrl(text: string | undefined): URL | undefined {
  const url = URL.parse(text ?? "");
  return url?.protocol === "http:" && isLoopback(url) && url.port ? url : undefined;
}

function headersOf(endpoint: unknown): Record<string, string> {
  const entries = isObject(endpoint) && isObject(endpoint.headers) ? Object.entries(endpoint.headers) : [];
  return Object.fromEntries(
    entries.filter(
      (entry): entry is [string, string] =>
        /^[\w-]+$/.test(entry[0]) && typeof entry[1] === "string" && /^[ -~]*$/.test(entry[1]),
    ),
  );
}
