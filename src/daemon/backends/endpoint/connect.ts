import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { messageOf, RigError } from "../../../common/errors.ts";
import type { EndpointSettings } from "../../../config/sections/endpoints.ts";
import { connectCommand } from "../../link/child.ts";
import { connectHttp } from "../../link/connect.ts";
import { LinkError } from "../../link/errors.ts";
import type { Link } from "../../link/link.ts";
import { isRedirect } from "../../link/status.ts";

/** Shorter values are words like "1" or "on", and masking those would garble the message. */
const MIN_SECRET_LENGTH = 4;

function connectTimeoutMs(settings: EndpointSettings): number {
  return settings.connectTimeoutMs ?? 10_000;
}

export function connectEndpoint(settings: EndpointSettings): Promise<Link> {
  const { url, headers, command, args, env } = settings;
  return url === undefined
    ? connectCommand({ command: command as string, args, env }, connectTimeoutMs(settings))
    : connectHttp({ url, headers }, connectTimeoutMs(settings));
}

/** Where it is, without what may hold a secret: a URL's login and query, and a command's arguments. */
export function describeAddress({ url, command }: EndpointSettings): string {
  if (url === undefined) return command as string;
  const { origin, pathname } = new URL(url);
  return origin + pathname;
}

/** A server may quote the credentials that it was given in its complaint. */
export function describeFailure(error: unknown, { headers, env }: EndpointSettings): string {
  const secrets = Object.values({ ...headers, ...env }).flatMap((value) => [value, value.split(" ").at(-1) as string]);
  return secrets
    .filter((secret) => secret.length >= MIN_SECRET_LENGTH)
    .reduce((text, secret) => text.replaceAll(secret, "***"), messageOf(error).replace(/\.$/, ""));
}

/** What to do about a failure, if its cause tells. */
export function adviceFor(error: unknown, { id }: EndpointSettings): string | undefined {
  if (!(error instanceof LinkError)) return undefined;
  if (error.status === 401 || error.status === 403) {
    return (
      "The server wants valid credentials, and rig does not do OAuth. " +
      `Run \`rigctl endpoint remove ${id}\`, then add it again with \`--header 'Authorization: Bearer TOKEN'\`, ` +
      `or through a stdio bridge that signs in: \`rigctl endpoint add ${id} -- npx mcp-remote URL\`.`
    );
  }
  if (!isRedirect(error.status)) return error.advice;
  return (
    "rig follows only a few 307 or 308 redirects, within one origin. " +
    `If the server has moved, run \`rigctl endpoint set-url ${id} URL\`; if that is a login page, give it a \`--header\`.`
  );
}

/** Tries a connection of its own, so that the answer is about now and agents' calls are not disturbed. */
export async function testEndpoint(settings: EndpointSettings): Promise<{ server: string; tools: Tool[] }> {
  let link: Link | undefined;
  try {
    link = await connectEndpoint(settings);
    const { name, version = "" } = link.server.serverInfo;
    return { server: `${name} ${version}`.trim(), tools: await toolsOf(link, settings) };
  } catch (error) {
    const message = `${settings.id} (${describeAddress(settings)}) failed: ${describeFailure(error, settings)}.`;
    const next = adviceFor(error, settings) ?? "Check that its server runs, and the address.";
    throw new RigError("backend_unavailable", message, { next });
  } finally {
    link?.close();
  }
}

export async function toolsOf(link: Link, settings: EndpointSettings): Promise<Tool[]> {
  const { tools, resources, prompts } = link.server.capabilities;
  return !tools && (resources || prompts) ? [] : link.listTools(AbortSignal.timeout(connectTimeoutMs(settings)));
}
