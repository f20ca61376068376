import { basename, dirname, isAbsolute } from "node:path";
import { realPath, selfAndAncestors } from "../../../../common/paths.ts";
import { ownProcess, type ProcessInfo, startedBefore } from "../../../system/processes.ts";
import { directoriesOf } from "./directories.ts";
import { type Marker, readLock } from "./markers.ts";
import { type ProductInfo, readProductInfo } from "./product-info.ts";
import { baselineOf, type Product, productOf, productOfFolder } from "./products.ts";
import { configPathIn, type Properties, propertiesOf } from "./properties.ts";

/** Enough to get from `X.app/Contents/jbr/Contents/Home/bin/java` to `Contents`. */
const MAX_EXECUTABLE_DEPTH = 5;

/** A running JetBrains IDE of this user. */
export interface Instance {
  readonly process: ProcessInfo;
  readonly product: Product;
  /** `2026.2.1`; empty if nothing says. */
  readonly version: string;
  /** 262 for that version. */
  readonly baseline?: number;
  /** Its config folder, unless only a plugin's marker led to it and the folder was moved in some unknown way. */
  readonly config?: string;
  /** Its installation. */
  readonly info?: ProductInfo;
  readonly properties: Properties;
}

/** The IDE behind these files, unless its pid is dead or now belongs to another process. */
export async function identify(pid: number, allMarkers: readonly Marker[]): Promise<Instance | undefined> {
  const process = await ownProcess(pid);
  if (!process) return undefined;
  const running = installationOf(process);
  const isJava = basename(process.executable) === "java" && process.command.some((word) => word.startsWith("-Didea."));
  if (!running && !isJava) return undefined;
  const markers = allMarkers.filter((marker) => wrote(process, running, marker));
  if (markers.length === 0) return undefined;
  const claimed = (key: "config" | "installFolder" | "name" | "version" | "build"): string | undefined =>
    markers.find((marker) => marker[key])?.[key];
  const installFolder = claimed("installFolder");
  const info = running ?? (installFolder ? readProductInfo(installFolder) : undefined);
  const properties = await propertiesOf(process, info);
  const usual = info && directoriesOf(info.productVendor, info.dataDirectoryName).config;
  const configs = [...markers.map(({ config }) => config), configPathIn(properties), usual];
  const config = configs.find((folder) => folder && readLock(folder)?.pid === pid) ?? claimed("config");
  const ofFolder = productOfFolder(info?.dataDirectoryName ?? basename(config ?? ""));
  const code = info?.productCode ?? claimed("build")?.split("-")[0];
  // Android Studio gives its build as its version.
  const versions = [claimed("version"), info?.version, ofFolder?.version];
  const version = versions.find((each) => /^\d{4}\.\d/.test(each ?? "")) ?? "";
  return {
    process,
    product: (!code && ofFolder?.product) || productOf({ code, name: info?.name ?? claimed("name") }),
    version,
    baseline: baselineOf(claimed("build") ?? info?.buildNumber ?? version),
    config,
    info,
    properties,
  };
}

/** Setting the clock shifts start times, so a file about this very version counts whatever its age. */
export function wrote(process: ProcessInfo, info: ProductInfo | undefined, marker: Marker): boolean {
  if (startedBefore(process, marker.writtenAt)) return true;
  if (!info) return false;
  return (
    basename(marker.config ?? "") === info.dataDirectoryName ||
    marker.build === `${info.productCode}-${info.buildNumber}`
  );
}

function installationOf({ executable, command }: ProcessInfo): ProductInfo | undefined {
  for (const program of [executable, command[0] ?? ""].filter(isAbsolute)) {
    for (const folder of [...selfAndAncestors(dirname(realPath(program)))].slice(0, MAX_EXECUTABLE_DEPTH)) {
      const info = readProductInfo(folder);
      if (info) return info;
    }
  }
  return undefined;
}
