import { join } from "node:path";
import type { Problem } from "../../../../common/problem.ts";
import { readForeignFile } from "../../../system/foreign-files.ts";
import type { Instance } from "../install/instances.ts";
import type { Marker } from "../install/markers.ts";
import { COMMON_MCP_PORT, FIRST_MCP_BASELINE, PRODUCTS } from "../install/products.ts";
import { type McpSettings, readMcpSettings } from "../install/settings.ts";
import type { ServerLocation } from "./server-type.ts";

/** The server counts upward until a port is free, and saves the winner only later. */
const PORTS_TRIED = 40;
/** The server for the IDE's own agents starts this far above the default. It must never be asked. */
const PRIVATE_OFFSET = 100;
const SETTINGS_PAGE = "Settings | Tools | MCP Server";

/** Started as `<launcher> mcpServer`, it has no window, and so asks nobody anything. */
export const isHeadless = ({ process }: Instance): boolean =>
  process.command.some((word) => /(^| )mcpServer$/.test(word));

export async function locateBuiltIn(
  instance: Instance,
  markers: readonly Marker[],
): Promise<ServerLocation | Problem | undefined> {
  const { config, product, properties, process } = instance;
  // Without the config folder there is no telling whether a request would raise a dialog or a warning.
  if (!config) return undefined;
  const settings = await readMcpSettings(config);
  const obstacle = obstacleTo(instance, settings);
  // JetBrains Client and Gateway keep a lock too, and have no server to switch on.
  if (obstacle) return PRODUCTS.includes(product) ? obstacle : undefined;
  const forced = Number(properties.get("idea.mcp.server.force.port"));
  const asked = isHeadless(instance) ? Number(/ --port=(\d+)/.exec(process.command.join(" "))?.[1]) : undefined;
  const defaults = [product.mcpPort, COMMON_MCP_PORT];
  const starts = asked ? [asked] : settings.port ? [settings.port] : defaults;
  const isAbove = (start: number, port: number): boolean =>
    port >= start &&
    port < start + PORTS_TRIED &&
    (start >= product.mcpPort + PRIVATE_OFFSET || port < product.mcpPort + PRIVATE_OFFSET);
  const marked = markers.find(({ builtInPort }) => builtInPort)?.builtInPort;
  return {
    isExpected: true,
    mayUse: (port) => (forced ? port === forced : port === marked || starts.some((start) => isAbove(start, port))),
    addressAt(origin) {
      const token = /^\s*([!-~]+)\s*$/.exec(
        readForeignFile(join(config, "global_mcp_server_token.txt"))?.text ?? "",
      )?.[1];
      return {
        url: `${origin}/stream`,
        sseUrl: `${origin}/sse`,
        headers: token ? { IJ_MCP_AUTH_TOKEN: token } : undefined,
      };
    },
  };
}

function obstacleTo(instance: Instance, { enabled, consent, pluginDisabled }: McpSettings): Problem | undefined {
  const { product, version, baseline, properties } = instance;
  const title = `${product.name} ${version}`.trim();
  if (baseline !== undefined && baseline < FIRST_MCP_BASELINE) {
    return { code: "ide_too_old", message: `${title} has no MCP server.`, mend: "Update it to 2025.2 or later." };
  }
  if (pluginDisabled) {
    const message = `${title} runs with its MCP Server plugin disabled.`;
    return { code: "mcp_plugin_disabled", message, mend: "Enable it in Settings | Plugins, and restart the IDE." };
  }
  if (isHeadless(instance) || properties.get("idea.mcp.server.force.enable") === "true") return undefined;
  if (!enabled || consent === "denied") {
    const provision = consent === "denied" ? "" : `, or run \`rigctl provision ${product.id}\` and restart the IDE`;
    const message = `${title} runs with its MCP server off.`;
    const orPlugin = product.id === "android-studio" ? " If it has no such page, install MCP Steroid." : "";
    return { code: "mcp_server_off", message, mend: `Switch it on in ${SETTINGS_PAGE}${provision}.${orPlugin}` };
  }
  if (consent === "granted") return undefined;
  return {
    code: "mcp_consent_pending",
    message: `${title} has not had your consent to serve MCP, and a request would open a dialog.`,
    mend: `Switch the server off and on again in ${SETTINGS_PAGE}.`,
  };
}
