import { within } from "../../common/async.ts";
import { parseJson } from "../../common/json.ts";
import { EndpointService } from "../../gen/rig/v1/endpoints_pb.ts";
import { describeAddress, testEndpoint } from "../backends/endpoint/connect.ts";
import { additions, checkedEndpoint, removal, urlChange } from "../backends/endpoint/edits.ts";
import type { Endpoints } from "../backends/endpoint/endpoints.ts";
import type { Host } from "../model/host.ts";
import { type ControlService, implement } from "./service.ts";

/** A command reports how the first connection went, unless that takes longer than this. */
const REPORT_WAIT_MS = 3000;

export function endpointService(endpoints: Endpoints, { settings, presence }: Host): ControlService {
  const described = () =>
    endpoints.list().map(({ settings: each, endpoint }) => ({
      id: each.id,
      address: describeAddress(each),
      state: endpoint?.state ?? "disconnected",
      tools: endpoint?.tools.length,
      failure: endpoint?.failure,
      ide: endpoint?.adopted,
    }));
  const onceConnected = async (ids: readonly string[]) => {
    await within(REPORT_WAIT_MS, Promise.all(ids.map((id) => endpoints.connected(id))));
    return described().filter(({ id }) => ids.includes(id));
  };

  return implement(EndpointService, {
    async listEndpoints() {
      await presence.scanned();
      return { endpoints: described() };
    },

    async addEndpoints({ endpointsJson }) {
      const added = [parseJson(endpointsJson)].flat().map(checkedEndpoint);
      settings.edit((current) => additions(current.endpoints, added));
      return { endpoints: await onceConnected(added.map(({ id }) => id)) };
    },

    async setEndpointUrl({ id, url }) {
      settings.edit((current) => urlChange(current.endpoints, id, url));
      return { endpoint: (await onceConnected([id]))[0] };
    },

    removeEndpoint({ id }) {
      settings.edit((current) => removal(current.endpoints, id));
      return {};
    },

    async testEndpoint({ id }) {
      const { server, tools } = await testEndpoint(endpoints.settingsOf(id));
      return {
        server,
        tools: tools.map(({ name, description }) => ({ name, description: String(description ?? "") })),
      };
    },

    async reconnectEndpoint({ id }) {
      endpoints.reconnect(id);
      return { endpoint: (await onceConnected([id]))[0] };
    },

    disconnectEndpoint({ id }) {
      endpoints.disconnect(id);
      return {};
    },
  });
}
