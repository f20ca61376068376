import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import type { Environment } from "../../../../common/environment.ts";
import { messageOf, RigError } from "../../../../common/errors.ts";
import { userHome } from "../../../../common/home.ts";
import { realPath } from "../../../../common/paths.ts";
import type { Installation, Launch, Plan, ProvisionStep, Wishes } from "../../../ides/family.ts";
import { namesIn } from "../../../system/foreign-files.ts";
import { ownProcess, startedBefore } from "../../../system/processes.ts";
import { claimOf } from "./claims.ts";
import { type Directories, directoriesOf } from "./directories.ts";
import { identify } from "./instances.ts";
import type { Location } from "./locations.ts";
import { readLock } from "./markers.ts";
import { installSteps, removalSteps } from "./plugins.ts";
import { baselineOf, FIRST_MCP_BASELINE, productOf, productOfFolder } from "./products.ts";
import { movedConfigFolders } from "./properties.ts";
import { NEW_WINDOW, SERVER_ON, serverSteps, trustSteps, undoSteps, WINDOW_SETTING, windowSteps } from "./provision.ts";
import { optionValue, readComponent, readMcpSettings, readRecentProjects } from "./settings.ts";
import { latestConfigs, readVerdicts, verdictOn } from "./trusted-paths.ts";

/** Runs the server for one start without touching the settings. */
const FORCE_SERVER = "-Didea.mcp.server.force.enable=true";
const REPLACES_PROJECT = ["1", "2"];
const SOLUTION = /\.(slnx?|[cf]sproj)$/;

export class JetBrainsInstallation implements Installation {
  readonly id: string;
  readonly product: string;
  readonly location: string;
  readonly source: string;
  readonly configuredAs: string | undefined;
  kinds: readonly string[] = [];
  /** Why its own MCP server cannot be used, and what the user can do about it. */
  private noServer: string | undefined;
  private readonly usual: Directories;
  private readonly config: string;

  constructor(
    private readonly found: Location,
    private readonly env: Environment,
    /** Every installation of the family, this one included. */
    private readonly all: readonly JetBrainsInstallation[],
  ) {
    const { info, root, sandboxHome } = found;
    // Android Studio gives its build as its version.
    const version = /^\d{4}\./.test(info.version) ? info.version : productOfFolder(info.dataDirectoryName)?.version;
    this.id = productOf({ code: info.productCode, name: info.name }).id;
    this.product = [info.name, version, info.versionSuffix].filter(Boolean).join(" ");
    this.location = root;
    this.source = found.source;
    this.configuredAs = found.configuredAs;
    const sandboxed = sandboxHome && {
      XDG_CONFIG_HOME: join(sandboxHome, "config"),
      XDG_DATA_HOME: join(sandboxHome, "data"),
    };
    this.usual = directoriesOf(info.productVendor, info.dataDirectoryName, sandboxed || env);
    const [moved] = [
      ...movedConfigFolders(dirname(root), [`${basename(root)}.vmoptions`]),
      ...movedConfigFolders(this.usual.config),
      ...movedConfigFolders(userHome(), ["idea.properties"]),
      ...movedConfigFolders(join(root, root === info.folder ? "bin" : "Contents/bin"), ["idea.properties"]),
    ];
    this.config = moved ?? this.usual.config;
  }

  /** Finds out which servers it can hold. */
  async inspect(): Promise<this> {
    const { product } = this;
    const { consent, pluginDisabled } = await readMcpSettings(this.hasRun() ? this.config : this.previousConfig());
    if ((baselineOf(this.found.info.buildNumber) ?? FIRST_MCP_BASELINE) < FIRST_MCP_BASELINE) {
      this.noServer = `${product} has no MCP server; update it to 2025.2 or later.`;
    } else if (pluginDisabled) {
      this.noServer = `The MCP Server plugin is disabled in ${product}; enable it in Settings | Plugins.`;
    } else if (consent === "denied") {
      this.noServer = `The user refused MCP access in ${product}, and can allow it in Settings | Tools | MCP Server.`;
    }
    const hasSteroid = namesIn(this.usual.plugins).some((name) => name.includes("mcp-steroid"));
    this.kinds = [...(this.noServer ? [] : ["jetbrains" as const]), ...(hasSteroid ? ["steroid" as const] : [])];
    return this;
  }

  async runningPid(): Promise<number | undefined> {
    const lock = readLock(this.config);
    // A flatpak's pid means nothing outside its sandbox.
    if (!lock || this.found.sandboxHome) return lock && 0;
    const holder = await ownProcess(lock.pid);
    return holder && (startedBefore(holder, lock.writtenAt) || (await identify(lock.pid, [lock])))
      ? lock.pid
      : undefined;
  }

  async lastOpened(path: string): Promise<number | undefined> {
    const recent = await readRecentProjects(this.hasRun() ? this.config : this.previousConfig());
    return recent.find((each) => realPath(SOLUTION.test(each.path) ? dirname(each.path) : each.path) === path)?.usedAt;
  }

  claim(names: readonly string[]): ReturnType<typeof claimOf> {
    return claimOf(this.id, names);
  }

  async open({ path, env, start }: Launch): Promise<void> {
    if ((await this.runningPid()) !== undefined && REPLACES_PROJECT.includes(await this.windowSetting())) {
      const cause = "is set to open a project in the current window, which would close or join the one that is there";
      throw new RigError("launch_failed", `${this.product} ${cause}.`, {
        next: 'Ask the user to choose "New window" in its System Settings, or to open the project themselves.',
      });
    }
    const solutions = this.id === "rider" ? namesIn(path).filter((name) => /\.slnx?$/.test(name)) : [];
    const [command, ...args] = [
      ...this.found.launcher,
      solutions.length === 1 ? join(path, solutions[0] as string) : path,
    ];
    const forced = !this.noServer && !this.hasRun();
    await start({
      command,
      args,
      env: forced ? { IJ_JAVA_OPTIONS: `${env.IJ_JAVA_OPTIONS ?? ""} ${FORCE_SERVER}`.trim() } : {},
    });
  }

  async likelyObstacle(path: string): Promise<string | undefined> {
    if (this.found.sandboxHome) {
      return "rig cannot look into a flatpak's sandbox; give it the address of the IDE's server with `rigctl endpoint add`.";
    }
    if (!this.hasRun()) {
      return "This is its first start, so it probably asks about the user agreement, importing settings or a licence.";
    }
    if (!verdictOn(path, readVerdicts(this.config))) return "It probably asks whether to trust the project.";
    if ((await this.windowSetting()) !== NEW_WINDOW) return "It probably asks whether to use this window or a new one.";
    const { consent } = await readMcpSettings(this.config);
    if (consent === "pending") return "It probably asks whether to allow MCP access.";
    return "It may be asking for a licence, or for consent to a new user agreement.";
  }

  async planProvision({ trusted, plugins }: Wishes): Promise<Plan> {
    const { id, config } = this;
    const target = { ide: id, folder: this.usual.plugins, launcher: this.found.launcher, env: this.env };
    const essential = !this.kinds.includes("steroid");
    const server = this.noServer ? [] : planned(SERVER_ON, () => serverSteps(id, config));
    const steps = [
      ...server.map((step) => ({ ...step, essential })),
      ...planned("edit its general settings", () => windowSteps(id, config)),
      ...planned("edit its trusted folders", () => trustSteps(id, config, trusted, this.otherConfigs())),
      ...plugins.flatMap((plugin) => installSteps(target, plugin)),
    ];
    // The IDE offers to import an earlier version's settings only while its own folder is empty.
    const heldUntil = this.hasRun() ? undefined : `${this.product} has run once, so that it can still import settings`;
    const wanted = this.kinds.length > 0 || plugins.length > 0;
    return {
      steps: wanted ? steps.map((step) => ({ ...step, heldUntil })) : [],
      obstacles: this.noServer ? [this.noServer] : [],
    };
  }

  /** The first installation of a product does it for all versions, those that are no longer installed included. */
  async planUndo(onlyTrustOf?: (path: string) => boolean): Promise<Plan> {
    const versions = this.all.filter(({ id }) => id === this.id);
    if (versions[0] !== this) return { steps: [] };
    const configs = versions.map(({ config }) => config);
    const steps = [
      ...undoSteps(this.id, configs, onlyTrustOf).flatMap((plan) => planned("take back a change", plan)),
      ...(onlyTrustOf ? [] : removalSteps(this.id)),
    ];
    return { steps: steps.map((step) => ({ ...step, touches: versions })) };
  }

  private hasRun(): boolean {
    return hasSettings(this.config);
  }

  /** Those of the product's other versions that have run, and whose trusted folders rig reads or edits. */
  private otherConfigs(): string[] {
    const versions = [...this.all.map(({ id, config }) => ({ id, config })), ...latestConfigs()];
    const configs = versions.flatMap(({ id, config }) => (id === this.id && config !== this.config ? config : []));
    return [...new Set(configs)].filter(hasSettings);
  }

  /** The folder that a first start would import from, since a refusal or a recent project there carries over. */
  private previousConfig(): string {
    const parent = dirname(this.usual.config);
    const earlier = namesIn(parent)
      .filter((name) => productOfFolder(name)?.product.id === this.id && existsSync(join(parent, name, "options")))
      .sort((a, b) => a.replace(/^\D+/, "").localeCompare(b.replace(/^\D+/, ""), "en", { numeric: true }));
    return earlier.length > 0 ? join(parent, earlier.at(-1) as string) : this.config;
  }

  private async windowSetting(): Promise<string> {
    const { file, component, option } = WINDOW_SETTING;
    return optionValue(await readComponent(this.config, file, component), option) ?? "";
  }
}

const hasSettings = (config: string): boolean => namesIn(join(config, "options")).length > 0;

/** A file that cannot be read fails its own step, and no other. */
function planned(description: string, plan: () => ProvisionStep[]): ProvisionStep[] {
  try {
    return plan();
  } catch (error) {
    const next = "Check the file's permissions.";
    const fault = error instanceof RigError ? error : new RigError("invalid_file", `${messageOf(error)}.`, { next });
    return [{ description, needsStopped: true, fault, apply() {} }];
  }
}
