import type { Environment } from "../../../common/environment.ts";
import { messageOf, RigError } from "../../../common/errors.ts";
import type { RemoteSettings } from "../../../config/sections/remotes.ts";
import { connectCommand } from "../../link/child.ts";
import type { Link } from "../../link/link.ts";
import { currentOverview } from "./overview.ts";
import { commandFor, diagnose, type Failure } from "./ssh.ts";

/** Covers the login, and the start of the remote's daemon. */
const CONNECT_TIMEOUT_MS = 30_000;

export async function connectRemote(settings: RemoteSettings, login: Environment): Promise<Link> {
  const link = await connectCommand(commandFor(settings, login), CONNECT_TIMEOUT_MS);
  if (link.server.serverInfo.name === "rig") return link;
  link.close();
  throw new Error("What answers there is not rig");
}

export function unreachable(name: string, { cause, mend }: Failure): RigError {
  return new RigError("backend_unavailable", `The remote ${name} cannot be reached. ${cause}`, { next: mend });
}

/** Makes a link of its own, and throws what is wrong with it. */
export async function checkRemote(settings: RemoteSettings, login: Environment): Promise<void> {
  try {
    const link = await connectRemote(settings, login);
    await currentOverview(link).finally(() => link.close());
  } catch (error) {
    throw unreachable(settings.name, diagnose(settings, messageOf(error)));
  }
}
