import { dirname, resolve } from "node:path";
import * as z from "zod";
import { RigError } from "../common/errors.ts";
import { isObject, type JsonObject } from "../common/json.ts";
import { didYouMean } from "../common/suggest.ts";
import { invalidFile, JsoncDocument, readUserText } from "../common/user-files/jsonc.ts";
import { type EndpointSettings, endpointSchema, endpointsSection } from "./sections/endpoints.ts";
import { isShim, launchWords } from "./server-entry.ts";
import { validate } from "./validate.ts";

export interface Imported {
  readonly endpoints: EndpointSettings[];
  /** What was renamed or left out, and why. */
  readonly remarks: string[];
}

/** Where clients keep their servers: most of them, VS Code, Zed and opencode. */
const SERVER_MAPS = ["mcpServers", "servers", "context_servers", "mcp"];
const URL_KEYS = ["url", "httpUrl", "serverUrl"];
const SWITCHES = ["type", "transport", "enabled", "disabled"];
const KNOWN_KEYS = [...URL_KEYS, "headers", "command", "args", "env", "environment", ...SWITCHES];

/** The endpoints in a client's MCP file, or in pi-jetbrains-mcp's config.json. */
export function importEndpoints(file: string): Imported {
  const text = readUserText(file);
  if (text === undefined) throw new RigError("not_found", `${file} does not exist.`, { next: "Check the path." });
  const document = new JsoncDocument(file, text);
  const root = isObject(document.value) ? document.value : {};
  const mapKey = SERVER_MAPS.find((key) => key in root);
  if (mapKey) return fromServerMap(document, mapKey);
  if ("endpoints" in root)
    return { endpoints: validate(document, z.looseObject(endpointsSection)).endpoints, remarks: [] };
  if ("url" in root) {
    const { url, headers, connectTimeoutMs, ...others } = root;
    const endpoint = validate(document, endpointSchema, { value: { id: "default", url, headers, connectTimeoutMs } });
    return { endpoints: [endpoint], remarks: ignored("default", others, ["headers", "connectTimeoutMs"]) };
  }
  const suggestion =
    Object.keys(root)
      .map((key) => didYouMean(key, [...SERVER_MAPS, "endpoints", "url"]))
      .find(Boolean) ?? "";
  throw invalidFile(file, undefined, `it has no "mcpServers", "endpoints" or "url".${suggestion}`);
}

function fromServerMap(document: JsoncDocument, mapKey: string): Imported {
  const switches = z.looseObject({ enabled: z.boolean().optional(), disabled: z.boolean().optional() });
  const servers = validate(document, z.looseObject({ [mapKey]: z.record(z.string(), switches) }))[mapKey] ?? {};
  const imported: Imported = { endpoints: [], remarks: [] };
  for (const [name, server] of Object.entries(servers)) {
    const words = launchWords(server);
    if (words.some(isShim) || server.disabled || server.enabled === false) {
      imported.remarks.push(`Left out ${name}: it is ${words.some(isShim) ? "rig itself" : "disabled"}.`);
      continue;
    }
    const id = name
      .toLowerCase()
      .replace(/[^a-z0-9_]+/g, "_")
      .replace(/^(?![a-z])/, "mcp_");
    const line = document.lineOf([mapKey, name]);
    if (imported.endpoints.some((other) => other.id === id)) {
      throw invalidFile(document.file, line, `"${name}" would get the id "${id}", as another server does.`);
    }
    if (id !== name) imported.remarks.push(`${name} becomes ${id}.`);
    const remarks = ignored(name, server, KNOWN_KEYS);
    const url = URL_KEYS.map((key) => server[key]).find(Boolean);
    if (!url && !server.command) {
      throw invalidFile(document.file, line, [`"${name}" has no "url" or "command".`, ...remarks].join(" "));
    }
    const endpoint = url ? { id, url, headers: server.headers } : { id, ...commandOf(server, dirname(document.file)) };
    const value = expanded(endpoint, document, line);
    imported.endpoints.push(validate(document, endpointSchema, { at: [mapKey, name], value }));
    imported.remarks.push(...remarks);
  }
  if (Object.keys(servers).length === 0) imported.remarks.push(`"${mapKey}" lists no servers.`);
  return imported;
}

/** opencode has the command and its arguments in one list. The daemon runs in another folder, so `./` is resolved. */
function commandOf({ command, args, env, environment }: JsonObject, folder: string): JsonObject {
  const absolute = (word: unknown): unknown =>
    typeof word === "string" && /^\.\.?\//.test(word) ? resolve(folder, word) : word;
  const [executable, rest] = Array.isArray(command) ? [command[0], command.slice(1)] : [command, args];
  const variables = env ?? environment;
  const asText = ([name, value]: [string, unknown]): unknown[] => [
    name,
    typeof value === "number" ? `${value}` : value,
  ];
  return {
    command: absolute(executable),
    args: Array.isArray(rest) ? rest.map(absolute) : rest,
    env: isObject(variables) ? Object.fromEntries(Object.entries(variables).map(asText)) : variables,
  };
}

function ignored(name: string, server: JsonObject, known: readonly string[]): string[] {
  const unknown = Object.keys(server).filter((key) => !known.includes(key));
  return unknown.map((key) => `Ignored "${key}" of ${name}.${didYouMean(key, known)}`);
}

/** Clients fill in `${NAME}`, `${env:NAME}` or `{env:NAME}` from their environment, which the daemon does not have. */
function expanded(endpoint: object, document: JsoncDocument, line: number): unknown {
  const fill = (whole: string, name: string, fallback: string | undefined): string => {
    const value = process.env[name] ?? fallback;
    if (value === undefined) throw invalidFile(document.file, line, `${whole} has no value in this shell.`);
    return value;
  };
  return JSON.parse(JSON.stringify(endpoint), (_key, value) =>
    typeof value === "string" ? value.replace(/(?:\$?\{env:|\$\{)([\w:.-]+?)(?::-([^{}]*))?\}/g, fill) : value,
  );
}
