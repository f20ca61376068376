import { Endpoints } from "../backends/endpoint/endpoints.ts";
import type { Adopter } from "../link/adopter.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireEndpoints(host: Host, adopters: readonly Adopter[]): Part {
  const adopt: Adopter = async (link, settings) => {
    for (const adopter of adopters) {
      const adopted = await adopter(link, settings);
      if (adopted) return adopted;
    }
    return undefined;
  };
  const endpoints = new Endpoints(host, adopt);
  return {
    features: [endpoints],
    services: async () => [(await import("../control/endpoints.ts")).endpointService(endpoints, host)],
  };
}
