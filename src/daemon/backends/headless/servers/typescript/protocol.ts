/** What the daemon and its TypeScript helper, `rig-typescript.cjs`, say to each other. */

export interface ViewRequest {
  readonly root: string;
  readonly files: readonly string[];
  readonly trusted: boolean;
  readonly dataFolder: string;
}

/** The compiler that a folder's files are meant for. */
export type Compiler =
  | { readonly kind: "bundled" }
  | { readonly kind: "deno" }
  /** The project's own, which may be run. */
  | { readonly kind: "own"; readonly version: string; readonly module: string }
  /** The project's own, for which TypeScript 7 has to stand in. */
  | { readonly kind: "untrusted" | "missing"; readonly version: string };

/** A project as TypeScript 7 must see it to resolve what the project's own tools do. */
export interface ProjectView {
  /** Texts that stand in for configs. */
  readonly configs: Record<string, string>;
  /** The same for the project's own compiler: linked to the workspace's packages, but with their options as they are. */
  readonly ownConfigs: Record<string, string>;
  /** Texts of `node_modules/NAME/package.json` that lead to where a package really is. */
  readonly redirects: Record<string, string>;
  /** The folders of the workspace packages that imports lead into. */
  readonly linked: string[];
  /** By folder. The nearest counts. */
  readonly compilers: Record<string, Compiler>;
  /** The dependencies that a folder declares and does not have. */
  readonly uninstalled: Record<string, string[]>;
  /** The files whose change, creation or deletion makes this view stale. */
  readonly inputs: string[];
}

export interface OwnCheck {
  readonly file: string;
  readonly config: string;
  readonly module: string;
}
