import { lstatSync } from "node:fs";
import { isAbsolute, relative, resolve } from "node:path";
import { RigError } from "../../common/errors.ts";
import { rigHome, userHome } from "../../common/home.ts";
import type { JsonObject } from "../../common/json.ts";
import { isInside, realPath } from "../../common/paths.ts";
import type { ShareSettings } from "../../config/sections/remotes.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { Fence } from "../model/agent.ts";
import { isEndpoint, isRemote } from "../model/backend.ts";
import type { Call } from "../model/call.ts";
import type { IdeTraits } from "../model/ide-traits.ts";
import { mapArguments } from "../routing/argument-paths.ts";
import type { PathMap } from "../routing/path-map.ts";
import { destinationOf, plainPath, ShareBounds } from "./bounds.ts";
import { isOffered } from "./offered-tools.ts";

/** The daemon does nothing else while it follows them. */
const MAX_PATHS_PER_CALL = 500;
/** Arguments that search libraries, or choose another project or window. */
const WIDENS = /^include_?external$|^project_?path$|^window_?id$/i;

/** Keeps the calls of one share's agents inside its folder. */
export class ShareFence extends ShareBounds implements Fence {
  private readonly inward: PathMap;

  constructor(
    private readonly settings: ShareSettings,
    private readonly catalog: Catalog,
    readonly traits: IdeTraits,
  ) {
    super(settings);
    this.inward = this.outward.reversed();
  }

  offers(tool: string): boolean {
    const entry = this.catalog.find(tool);
    return entry !== undefined && isOffered(entry, this.traits, this.settings.tools);
  }

  /**
   * The disk may have changed while the call waited for an IDE or for review, so its paths are followed again.
   * What this throws is mapped like any result, and so is in this machine's paths.
   */
  check(call: Call): void {
    this.checkRoot();
    if (
      (call.backend && (isRemote(call.backend) || isEndpoint(call.backend))) ||
      (call.project && call.project.path !== this.root)
    ) {
      throw outside("That project", this.root);
    }
    if (this.traits.codeRunningTools.includes(call.tool)) call.class = "execute";
    // The host's git and IDEs run what these folders tell them to.
    const guarded = [".git", ...this.traits.settingsFolders];
    const isGuarded = (path: string): boolean =>
      path
        .toLowerCase()
        .split("/")
        .some((name) => guarded.includes(name));
    mapArguments(call.tool, call.arguments, (path) => {
      const real = this.leadsTo(path);
      if (real === undefined) throw outside(`"${path.slice(0, 200)}"`, this.root);
      if (call.class === "edit" && isGuarded(relative(this.root, real))) {
        throw new RigError(
          "denied",
          `A share does not edit files in ${guarded.slice(0, -1).join(", ")} or ${guarded.at(-1)}.`,
          {
            next: "Ask the user to make this change.",
          },
        );
      }
      return path;
    });
  }

  /** Everything else counts from the root, so it must still be the folder that was shared. */
  checkRoot(): void {
    if (destinationOf(this.root) === this.root && lstatSync(this.root, { throwIfNoEntry: false })) return;
    throw new RigError("unknown_project", "The shared folder is no longer on the host.", {
      next: "Ask the user to share it again.",
    });
  }

  /** The agent's arguments in this machine's paths. Throws for any that the tool does not declare, or that lead out. */
  admitted(tool: string, input: JsonObject): JsonObject {
    const declared = this.catalog.find(tool)?.definition.inputSchema.properties ?? {};
    for (const [key, value] of Object.entries(input)) {
      if (Object.hasOwn(declared, key) && !(WIDENS.test(key) && value)) continue;
      throw new RigError("invalid_arguments", `Through a share, ${tool} does not take "${key.slice(0, 200)}".`, {
        next: "Leave it out.",
      });
    }
    let paths = 0;
    return mapArguments(tool, input, (path) => {
      if (++paths <= MAX_PATHS_PER_CALL) return this.hostPath(path);
      throw new RigError("limit_exceeded", `Through a share, a call takes at most ${MAX_PATHS_PER_CALL} paths.`, {
        next: "Pass fewer at once.",
      });
    });
  }

  /** Whether the agent means the shared folder itself. */
  isRoot(given: string): boolean {
    return given === "." || (isAbsolute(given) && resolve(given) === this.settings.as);
  }

  /** An absolute path counts only in the agent's own spelling, so that no answer confirms a guess at the host's. */
  private hostPath(given: string): string {
    const path = plainPath(given);
    const mapped = path !== undefined && (!isAbsolute(path) || isInside(path, this.settings.as));
    if (mapped && this.reaches(this.inward.path(path))) return this.inward.path(given);
    throw outside(`"${given.slice(0, 200)}"`, this.settings.as);
  }
}

/** The same for what exists and what does not. */
function outside(what: string, root: string): RigError {
  return new RigError("outside_project", `${what} is not part of this share.`, {
    next: `Use a path inside ${root}, with no ".." and no link that leads out of it.`,
  });
}

/** Throws unless this is the real path of a folder that holds neither the user's home nor rig's. */
export function checkShareable(root: string): void {
  // Following it would let whoever swaps the folder for a link have another one at the daemon's next start.
  if (realPath(root) !== root) {
    throw new RigError("denied", `${root} is reached through a link, and a share needs a real path.`, {
      next: "Share the folder again.",
    });
  }
  if (!lstatSync(root, { throwIfNoEntry: false })?.isDirectory()) {
    throw new RigError("unknown_project", `${root} is not a folder.`, { next: "Run `rigctl projects`." });
  }
  const [home, rig] = [realPath(userHome()), realPath(rigHome())];
  if (isInside(home, root) || isInside(rig, root) || isInside(root, rig)) {
    throw new RigError("denied", `${root} holds your home folder or rig's own files, so it cannot be shared.`, {
      next: "Share one project's folder.",
    });
  }
}
