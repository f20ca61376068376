import { join } from "node:path";
import type { XmlElement } from "@rgrove/parse-xml";
import { userHome } from "../../../../common/home.ts";
import { readForeignFile } from "../../../system/foreign-files.ts";

const MCP_PLUGIN_ID = "com.intellij.mcpServer";

/** One `<component>` of `<config>/options/<file>`; undefined if either is missing, or the file is not XML. */
export async function readComponent(config: string, file: string, name: string): Promise<XmlElement | undefined> {
  const text = readForeignFile(join(config, "options", file))?.text;
  if (!text?.includes(name)) return undefined;
  const { parseXml } = await import("@rgrove/parse-xml");
  try {
    return childrenOf(parseXml(text).root ?? undefined, "component").find((each) => each.attributes.name === name);
  } catch {
    return undefined;
  }
}

/** The elements that a path of tag names leads to. */
export function childrenOf(element: XmlElement | undefined, ...path: string[]): XmlElement[] {
  return path.reduce(
    (parents, tag) =>
      parents.flatMap(({ children }) => children.filter((child) => (child as XmlElement).name === tag) as XmlElement[]),
    element ? [element] : [],
  );
}

function optionNamed(element: XmlElement | undefined, name: string): XmlElement | undefined {
  return childrenOf(element, "option").findLast(({ attributes }) => attributes.name === name);
}

/** An option at its default is left out of the file, and gives undefined. */
export function optionValue(element: XmlElement | undefined, name: string): string | undefined {
  return optionNamed(element, name)?.attributes.value;
}

export function expandMacros(path: string, config: string): string {
  return path.replace(/^\$USER_HOME\$/, userHome).replace(/^\$APPLICATION_CONFIG_DIR\$/, () => config);
}

export interface McpSettings {
  readonly enabled: boolean;
  /** The first port that it tries. The live one may be higher. */
  readonly port?: number;
  /** The IDE runs commands without asking. */
  readonly brave: boolean;
  /** While it is `pending`, any request opens a dialog. */
  readonly consent: "granted" | "pending" | "denied";
  readonly pluginDisabled: boolean;
}

/** As last saved, which may lag behind a running IDE. */
export async function readMcpSettings(config: string): Promise<McpSettings> {
  const component = await readComponent(config, "mcpServer.xml", "McpServerSettings");
  const isOn = (name: string): boolean => optionValue(component, name) === "true";
  const consent = optionValue(component, "consent") ?? (isOn("enabledByFreshInstallPolicy") ? "NOT_ASKED" : "GRANTED");
  const disabledPlugins = readForeignFile(join(config, "disabled_plugins.txt"))?.text.split(/\s+/) ?? [];
  return {
    enabled: isOn("enableMcpServer"),
    port: Number(optionValue(component, "mcpServerPort")) || undefined,
    brave: isOn("enableBraveMode"),
    consent: consent === "GRANTED" ? "granted" : consent === "DENIED" ? "denied" : "pending",
    pluginDisabled: disabledPlugins.includes(MCP_PLUGIN_ID),
  };
}

export interface RecentProject {
  /** A folder; for Rider also a solution or project file. */
  readonly path: string;
  /** Only a hint: it lags, and stays set after the IDE exits. */
  readonly opened: boolean;
  /** When it was last used, in epoch milliseconds; 0 if unknown. */
  readonly usedAt: number;
}

export async function readRecentProjects(config: string): Promise<RecentProject[]> {
  const component =
    (await readComponent(config, "recentProjects.xml", "RecentProjectsManager")) ??
    (await readComponent(config, "recentSolutions.xml", "RiderRecentProjectsManager"));
  return childrenOf(optionNamed(component, "additionalInfo"), "map", "entry").map((entry) => {
    const [info] = childrenOf(entry, "value", "RecentProjectMetaInfo");
    const times = ["activationTimestamp", "projectOpenTimestamp"].map((name) => Number(optionValue(info, name)) || 0);
    return {
      path: expandMacros(entry.attributes.key ?? "", config),
      opened: info?.attributes.opened === "true",
      usedAt: Math.max(...times),
    };
  });
}
