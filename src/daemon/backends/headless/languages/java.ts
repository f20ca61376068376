import { existsSync, writeFileSync } from "node:fs";
import { hostname } from "node:os";
import { dirname, join } from "node:path";
import { EXTENSIONS } from "../../../../code-tools/file-types.ts";
import type { Environment } from "../../../../common/environment.ts";
import type { Language } from "../language.ts";

const settings = {
  java: {
    import: { maven: { offline: { enabled: true } }, gradle: { offline: { enabled: true } } },
    symbols: { includeSourceMethodDeclarations: true },
    references: { includeAccessors: false },
  },
};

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

export const java: Language = {
  id: "java",
  title: "Java",
  extensions: EXTENSIONS.java,
  commands: () => ["jdtls"],
  install: process.platform === "darwin" ? "brew install jdtls" : "conda install -c conda-forge jdtls",
  runsProjectCode: true,
  launch: ({ dataFolder, executable }) => ({
    args: [
      "--jvm-arg=-Djava.import.generatesMetadataFilesAtProjectRoot=false",
      "--jvm-arg=-Xms100m",
      `--jvm-arg=-Djdk.net.hosts.file=${localHosts(dataFolder)}`,
      ...["-data", join(dataFolder, "data"), "-configuration", join(dataFolder, "configuration")],
    ],
    env: condaVariables(executable),
    initializationOptions: { settings },
    settings,
  }),
  manifests: /^(pom\.xml|(build|settings)\.gradle(\.kts)?|\.classpath)$/,
  isLoaded: (method, { type }) => (method === "language/status" && type === "ServiceReady") || undefined,
  loadsAll: true,
  maxOpen: 100,
  opensChanged: true,
  settle: (server) => server.request("java/buildWorkspace", false),
  publishNow: (server, uri) =>
    server.request("workspace/executeCommand", {
      command: "java.project.refreshDiagnostics",
      arguments: [uri, "thisFile", false],
    }),
  pullsDiagnostics: false,
};
