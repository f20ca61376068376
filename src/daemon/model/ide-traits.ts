import type { JsonObject } from "../../common/json.ts";

/** A tool that runs another, which its arguments name. */
export interface RouterTool {
  readonly name: string;
  targetOf(input: JsonObject): string;
}

/**
 * What routing, the policy and shares must know of a family's IDEs. It goes by name, so it also holds for tools that
 * are only remembered, or that come through an endpoint or a remote.
 */
export interface IdeTraits {
  /** Names that make a folder a project's root. */
  readonly projectMarkers: readonly string[];
  /** Folders of a project that tell the IDE what to run. */
  readonly settingsFolders: readonly string[];
  /** Tools that take no file and show none, and so are safe in a share. */
  readonly shareableTools: readonly string[];
  /** Tools that run code on the host. A build is one, since a share's agent can write the build script. */
  readonly codeRunningTools: readonly string[];
  readonly routers: readonly RouterTool[];
  /** Match errors in which the IDE goes on to list its other projects. */
  readonly projectListings: readonly RegExp[];
}

export function mergeTraits(all: readonly Partial<IdeTraits>[]): IdeTraits {
  return {
    projectMarkers: all.flatMap((each) => each.projectMarkers ?? []),
    settingsFolders: all.flatMap((each) => each.settingsFolders ?? []),
    shareableTools: all.flatMap((each) => each.shareableTools ?? []),
    codeRunningTools: all.flatMap((each) => each.codeRunningTools ?? []),
    routers: all.flatMap((each) => each.routers ?? []),
    projectListings: all.flatMap((each) => each.projectListings ?? []),
  };
}
