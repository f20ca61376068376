import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { RigError } from "../../../common/errors.ts";
import type { ConfigEdit } from "../../../config/file.ts";
import { type EndpointSettings, endpointSchema } from "../../../config/sections/endpoints.ts";

// The edits to config.json behind `rigctl endpoint`.

export function checkedEndpoint(value: unknown): EndpointSettings {
  const parsed = endpointSchema.safeParse(value);
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path)} ${message}`.trim());
  throw new RigError("invalid_arguments", `The endpoint is not valid: ${faults.join("; ")}.`, {
    next: "Run `rigctl endpoint add --help` for examples.",
  });
}

export function additions(existing: readonly EndpointSettings[], added: readonly EndpointSettings[]): ConfigEdit[] {
  const fresh = added.filter((endpoint) => {
    const namesake = existing.find(({ id }) => id === endpoint.id);
    if (!namesake || isDeepStrictEqual(namesake, endpoint)) return !namesake;
    throw new RigError("conflict", `A different endpoint named "${endpoint.id}" exists already.`, {
      next: `Change it with \`rigctl endpoint set-url\`, or run \`rigctl endpoint remove ${endpoint.id}\` first.`,
    });
  });
  return fresh.map((endpoint, index) => [["endpoints", existing.length + index], endpoint]);
}

export function urlChange(existing: readonly EndpointSettings[], id: string, url: string): ConfigEdit[] {
  const index = indexOf(existing, id);
  checkedEndpoint({ ...existing[index], url });
  return [[["endpoints", index, "url"], url]];
}

export function removal(existing: readonly EndpointSettings[], id: string): ConfigEdit[] {
  return [[["endpoints", indexOf(existing, id)], undefined]];
}

function indexOf(existing: readonly EndpointSettings[], id: string): number {
  const index = existing.findIndex((endpoint) => endpoint.id === id);
  if (index >= 0) return index;
  throw new RigError("not_found", `config.json has no endpoint "${id}".`, { next: "Run `rigctl endpoint list`." });
}
