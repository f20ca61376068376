import type { Adopter } from "../link/adopter.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireJetBrains(_host: Host): Part & { adopt: Adopter } {
  return { features: [], adopt: async () => undefined };
}
