import { Endpoints } from "../backends/endpoint/endpoints.ts";
import type { Adopter } from "../link/adopter.ts";
import type { Host } from "../model/host.ts";
import type { Part } from "./part.ts";

export function wireEndpoints(host: Host, adopt: Adopter): Part {
  const endpoints = new Endpoints(host, adopt);
  return {
    features: [endpoints],
    services: async () => [(await import("../control/endpoints.ts")).endpointService(endpoints, host)],
  };
}
