import { existsSync } from "node:fs";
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
  pullsDiagnostics: false,
};
