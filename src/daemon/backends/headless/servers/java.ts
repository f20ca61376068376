import { existsSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { basename, dirname, join, relative } from "node:path";
import { java as syntax } from "../../../../code-tools/languages/java.ts";
import { SourceText } from "../../../../code-tools/text.ts";
import { listing } from "../../../../common/disk.ts";
import type { Environment } from "../../../../common/environment.ts";
import { inUserHome, userHome } from "../../../../common/home.ts";
import type { JsonObject } from "../../../../common/json.ts";
import { isInside, realPath } from "../../../../common/paths.ts";
import { fileOf, uriOf } from "../convert.ts";
import type { ServerContext, ServerHandle, ServerSpec } from "../server-spec.ts";
import { type OfflineMaven, offlineMaven } from "./java-maven.ts";

const MANIFESTS = /^(pom\.xml|(build|settings)\.gradle(\.kts)?|\.classpath)$/;

/** The folders at which the packages start. Without a build file, jdtls guesses one and then faults every package. */
function sourceRoots({ root, read }: ServerContext, sources: readonly string[]): string[] {
  const roots = [...new Map(sources.map((file) => [dirname(file), file]))].map(([folder, file]) => {
    const name = /^[ \t]*package\s+([\w.]+)/m.exec(SourceText.of(file, read)?.text ?? "")?.[1];
    const tail = `/${name?.replaceAll(".", "/")}`;
    return relative(root, folder.endsWith(tail) ? folder.slice(0, -tail.length) : folder);
  });
  return [...new Set(roots)].filter((each) => !each.startsWith(".."));
}

function optionsFor(
  context: ServerContext,
  online: boolean,
  maven?: OfflineMaven,
): { settings: JsonObject; triggerFiles: string[] } {
  const { files } = context;
  const hasBuild = files.some((file) => MANIFESTS.test(basename(file)));
  const loose = hasBuild ? [] : files.filter((file) => file.endsWith(".java"));
  const java = {
    import: { maven: { offline: { enabled: !online } }, gradle: { offline: { enabled: !online } } },
    // A build would write its classes over those of the user's own.
    autobuild: { enabled: false },
    configuration: { maven: { globalSettings: maven?.settings } },
    symbols: { includeSourceMethodDeclarations: true },
    references: { includeAccessors: false, includeDecompiledSources: false },
    ...(!hasBuild && { project: { sourcePaths: sourceRoots(context, loose) } }),
  };
  return { settings: { java }, triggerFiles: loose.slice(0, 1).map(uriOf) };
}

/** conda's launcher works only in an activated environment. */
function condaVariables(executable: string): Environment {
  const prefix = dirname(dirname(executable));
  if (!existsSync(join(prefix, "conda-meta"))) return {};
  return { CONDA_PREFIX: prefix, JAVA_HOME: join(prefix, "lib", "jvm") };
}

/** jdtls fetches Gradle's list of versions at every start, whatever it is told. Without names, it reaches no network. */
function localHosts(dataFolder: string): string {
  const file = join(dataFolder, "hosts");
  writeFileSync(file, `127.0.0.1 localhost ${hostname()}\n`);
  return file;
}

async function sourcePaths(server: ServerHandle): Promise<{ path: string }[]> {
  const params = { command: "java.project.listSourcePaths" };
  return (await server.request<{ data?: { path: string }[] }>("workspace/executeCommand", params)).data ?? [];
}

export const java: ServerSpec = {
  syntax,
  commands: () => ["jdtls"],
  install: process.platform === "darwin" ? "brew install jdtls" : "conda install -c conda-forge jdtls",
  runsProjectCode: true,
  async launch(context, online = false) {
    const { dataFolder, executable } = context;
    const isMaven = context.files.some((file) => basename(file) === "pom.xml");
    const maven = isMaven && !online ? await offlineMaven(context) : undefined;
    const options = optionsFor(context, online, maven);
    return {
      args: [
        "--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false",
        "--jvm-arg=-Xms100m",
        // Java asks the system for the home, not HOME.
        `--jvm-arg=-Duser.home=${userHome()}`,
        `--jvm-arg=-Djava.io.tmpdir=${dataFolder}`,
        ...(online ? [] : [`--jvm-arg=-Djdk.net.hosts.file=${localHosts(dataFolder)}`]),
        ...(maven?.properties ?? []).map((property) => `--jvm-arg=${property}`),
        ...["-data", join(dataFolder, "data"), "-configuration", join(dataFolder, "configuration")],
      ],
      env: condaVariables(executable),
      // Otherwise what a library declares has no definition, and is taken for unresolved.
      initializationOptions: { ...options, extendedClientCapabilities: { classFileContentsSupport: true } },
      settings: options.settings,
      libraries: [
        ...["plugins", "features", "config_linux", "config_mac"].map((name) =>
          join(realPath(executable), "../..", name),
        ),
        ...[".m2", ".gradle", ".sdkman"].map(inUserHome),
        ...listing("/etc").flatMap(({ name }) => (name.startsWith("java") ? `/etc/${name}` : [])),
        "/Library/Java",
      ],
    };
  },
  manifests: MANIFESTS,
  isLoaded: (method, { type }) => (method === "language/status" && type === "ServiceReady") || undefined,
  // After a failed import it calls itself ready, and finds nothing.
  troubleIn(method, { type, message }) {
    if (method !== "language/status") return undefined;
    if (type === "Error") return { message: String(message), fatal: true };
    // With an empty Maven repository it only warns, as it does of one missing dependency.
    return type === "ProjectStatus" && message === "WARNING" ? { ifNoSources: "its build has errors" } : undefined;
  },
  hasSources: async (server) => (await sourcePaths(server)).length > 0,
  isBuilt: async (server, uri) => (await sourcePaths(server)).some(({ path }) => isInside(fileOf(uri), path)),
  loadsAll: true,
  libraryError: /is binary/,
  maxOpen: 100,
  opensChanged: true,
  settle: (server) => server.request("java/buildProjects", { identifiers: [], isFullBuild: false }),
  publishNow: (server, uri) =>
    server.request("workspace/executeCommand", {
      command: "java.project.refreshDiagnostics",
      arguments: [uri, "thisFile", false],
    }),
  pullsDiagnostics: false,
};
