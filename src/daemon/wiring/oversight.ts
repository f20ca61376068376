import type { Oversight } from "../model/call.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireOversight(_host: Host): Part & { oversight: Oversight } {
  return { features: [], oversight: { screen() {}, admit() {}, record() {} } };
}
