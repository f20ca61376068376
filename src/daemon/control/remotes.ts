import { basename, isAbsolute } from "node:path";
import { within } from "../../common/async.ts";
import { RigError } from "../../common/errors.ts";
import { parseJson } from "../../common/json.ts";
import { realPath } from "../../common/paths.ts";
import { didYouMean } from "../../common/suggest.ts";
import { NamedEntries } from "../../config/named-entries.ts";
import { remoteSchema, shareSchema } from "../../config/sections/remotes.ts";
import { RemoteService, ShareService } from "../../gen/rig/v1/remotes_pb.ts";
import { checkRemote } from "../backends/remote/connect.ts";
import type { Remote } from "../backends/remote/remote.ts";
import type { Remotes } from "../backends/remote/remotes.ts";
import type { Host } from "../model/host.ts";
import { socketOf } from "../shares/entrances.ts";
import { checkShareable } from "../shares/fence.ts";
import type { Share } from "../shares/share.ts";
import type { Shares } from "../shares/shares.ts";
import type { Login } from "../system/login.ts";
import { agentOf, type ControlService, implement } from "./service.ts";

/** A list shows what is not connected by then as starting. */
const REPORT_WAIT_MS = 5000;

export function remoteService(remotes: Remotes, login: Login, { settings }: Host): ControlService {
  const entries = new NamedEntries("remote", remoteSchema);
  const described = ({ settings: { name, ssh, command }, state, connection, remote, failure }: Remote) => ({
    name,
    address: ssh ?? command,
    state,
    version: connection.live?.link.server.serverInfo.version,
    projects: remote.projects.length,
    failure: failure && `${failure.cause} ${failure.mend}`,
  });

  return implement(RemoteService, {
    async listRemotes({ caller }, context) {
      await login.meet(agentOf(caller, context));
      await within(REPORT_WAIT_MS, remotes.reach(remotes.list()));
      return { remotes: remotes.list().map(described) };
    },

    async addRemote({ caller, remoteJson, skipCheck }, context) {
      await login.meet(agentOf(caller, context));
      const entry = entries.checked(parseJson(remoteJson));
      // A name that is taken is reported before any wait.
      entries.addition(settings.current, entry);
      if (!skipCheck) await checkRemote(entry, await login.environment());
      context.signal.throwIfAborted();
      settings.edit((current) => entries.addition(current, entry));
      const added = remotes.list().filter((remote) => remote.settings.name === entry.name);
      if (!skipCheck) await remotes.reach(added);
      return { remote: added.map(described)[0] };
    },

    removeRemote({ name }) {
      settings.edit((current) => entries.removal(current, name));
      return {};
    },
  });
}

export function shareService(shares: Shares, login: Login, host: Host): ControlService {
  const { settings } = host;
  const entries = new NamedEntries("share", shareSchema);
  const described = ({ settings: each, state, connections, failure }: Share) => ({
    name: each.name,
    path: each.path,
    as: each.as,
    socket: socketOf(each),
    command: each.command,
    readOnly: each.readOnly,
    state,
    agents: connections.size,
    failure,
  });

  return implement(ShareService, {
    async listShares() {
      await within(REPORT_WAIT_MS, Promise.all(shares.list().map((share) => share.mend())));
      return { shares: shares.list().map(described) };
    },

    async addShare({ caller, project, shareJson }, context) {
      await login.meet(agentOf(caller, context));
      const path = isAbsolute(project) ? realPath(project) : await pathNamed(project, host);
      checkShareable(path);
      const name =
        basename(path)
          .replace(/[^\w.-]+/g, "-")
          .replace(/^[_.-]+/, "")
          .slice(0, 40) || "share";
      const entry = entries.checked({ name, as: path, ...(parseJson(shareJson) as object), path });
      entries.addition(settings.current, entry);
      const share = await shares.add(entry, () => {
        context.signal.throwIfAborted();
        settings.edit((current) => entries.addition(current, entry));
      });
      return { share: described(share) };
    },

    removeShare({ name }) {
      settings.edit((current) => entries.removal(current, name));
      return {};
    },
  });
}

async function pathNamed(name: string, { registry, presence }: Host): Promise<string> {
  await presence.scanned();
  const project = registry.named(name);
  if (project) return project.path;
  const names = registry.projects().map((each) => each.name);
  throw new RigError("unknown_project", `No project is named "${name}".${didYouMean(name, names)}`, {
    next: `Run \`rigctl projects\`, or give a folder, such as ./${name}.`,
  });
}
