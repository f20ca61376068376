import type { Host } from "../model/host.ts";
import type { IdesPart } from "./ides.ts";
import type { Part } from "./part.ts";

export function wireVsCode(_host: Host, _ides: IdesPart): Part {
  return { features: [] };
}
