import { basename, dirname, resolve } from "node:path";
import * as z from "zod";
import { RigError } from "../common/errors.ts";
import { isObject } from "../common/json.ts";
import { invalidFile, JsoncDocument, readUserText } from "../common/jsonc.ts";
import { didYouMean } from "../common/suggest.ts";
import { type EndpointSettings, endpointSchema, endpointsSection } from "./sections/endpoints.ts";
import { validate } from "./validate.ts";

export interface Imported {
  readonly endpoints: EndpointSettings[];
  /** What was renamed or left out, and why. */
  readonly remarks: string[];
}

/** Where clients keep their servers: most of them, VS Code, and Zed. */
const SERVER_MAPS = ["mcpServers", "servers", "context_servers"];
const URL_KEYS = ["url", "httpUrl", "serverUrl"];
const KNOWN_KEYS = [...URL_KEYS, "headers", "command", "args", "env", "type", "transport", "enabled", "disabled"];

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
    const { url, headers, connectTimeoutMs } = root;
    return { endpoints: [checked(document, [], { id: "default", url, headers, connectTimeoutMs })], remarks: [] };
  }
  const suggestion =
    Object.keys(root)
      .map((key) => didYouMean(key, [...SERVER_MAPS, "endpoints"]))
      .find(Boolean) ?? "";
  throw invalidFile(file, undefined, `it has no "mcpServers", "endpoints" or "url".${suggestion}`);
}

function fromServerMap(document: JsoncDocument, mapKey: string): Imported {
  const servers =
    validate(document, z.looseObject({ [mapKey]: z.record(z.string(), z.looseObject({})) }))[mapKey] ?? {};
  const imported: Imported = { endpoints: [], remarks: [] };
  for (const [name, server] of Object.entries(servers)) {
    const launch = [server.command, server.args].flat().map((word) => basename(String(word)));
    const isRig = name === "rig" || launch.some((word) => /^rig-mcp(\.cjs)?$/.test(word));
    if (isRig || server.disabled === true || server.enabled === false) {
      imported.remarks.push(`Left out ${name}: it is ${isRig ? "rig itself" : "disabled"}.`);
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
    for (const key of Object.keys(server).filter((each) => !KNOWN_KEYS.includes(each))) {
      imported.remarks.push(`Ignored "${key}" of ${name}.${didYouMean(key, KNOWN_KEYS)}`);
    }
    const { headers, args, env } = server;
    const url = URL_KEYS.map((key) => server[key]).find(Boolean);
    const isRelative = typeof server.command === "string" && /^\.\.?\//.test(server.command);
    const command = isRelative ? resolve(dirname(document.file), server.command as string) : server.command;
    const endpoint = url ? { id, url, headers } : { id, command, args, env };
    imported.endpoints.push(checked(document, [mapKey, name], expanded(endpoint, document, line)));
  }
  return imported;
}

/** Clients fill in `${NAME}` from their environment, which the daemon does not have. */
function expanded(endpoint: object, document: JsoncDocument, line: number): unknown {
  const fill = (whole: string, name: string, fallback: string | undefined): string => {
    const value = process.env[name] ?? fallback;
    if (value === undefined) throw invalidFile(document.file, line, `${whole} has no value in this shell.`);
    return value;
  };
  return JSON.parse(JSON.stringify(endpoint), (_key, value) =>
    typeof value === "string" ? value.replace(/\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g, fill) : value,
  );
}

function checked(document: JsoncDocument, path: string[], endpoint: unknown): EndpointSettings {
  const parsed = endpointSchema.safeParse(endpoint);
  if (parsed.success) return parsed.data;
  const { path: inner, message } = parsed.error.issues[0] as z.core.$ZodIssue;
  const where = [...path, ...(inner as string[])];
  throw invalidFile(document.file, document.lineOf(where), `${z.core.toDotPath(where)}: ${message}.`);
}
