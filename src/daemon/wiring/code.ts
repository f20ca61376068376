import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireCode(_host: Host): Part {
  return { features: [] };
}
