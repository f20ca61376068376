import { existsSync, mkdirSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { strFromU8, unzipSync } from "fflate";
import { pause } from "../../../../code-tools/tree/pace.ts";
import { listing } from "../../../../common/disk.ts";
import { inUserHome } from "../../../../common/home.ts";
import { realPath } from "../../../../common/paths.ts";
import type { ServerContext } from "../server-spec.ts";

const GROUP = "org.apache.maven.plugins";
const BINDING = /org\.apache\.maven\.plugins:([\w-]+):([\w.-]+):/g;
/** Where jdtls's own archive, Homebrew and conda have its bundles. */
const BUNDLE_FOLDERS = ["plugins", "libexec/plugins", "libexec/jdtls/plugins"];

/**
 * Has jdtls import a Maven project from what the user's own build fetched. Its built-in
 * Maven has other default versions of the plugins, so a private repository in front of the user's relocates those.
 */
export async function offlineMaven({ executable, dataFolder }: ServerContext): Promise<OfflineMaven> {
  const [own, users] = [join(dataFolder, "repository"), inUserHome(".m2/repository")];
  for (const [, plugin = "", wanted = ""] of (await defaultBindings(executable)).matchAll(BINDING)) {
    const path = join(GROUP.replaceAll(".", "/"), plugin);
    const fetched = listing(join(users, path))
      .map(({ name }) => name)
      .filter((version) => existsSync(join(users, path, version, `${plugin}-${version}.jar`)))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }));
    if (!fetched[0] || fetched.includes(wanted)) continue;
    mkdirSync(join(own, path, wanted), { recursive: true });
    writeFileSync(join(own, path, wanted, `${plugin}-${wanted}.pom`), relocation(plugin, wanted, fetched[0]));
  }
  const settings = join(dataFolder, "settings.xml");
  writeFileSync(settings, `<settings><localRepository><![CDATA[${own}]]></localRepository></settings>`);
  return { settings, properties: [`-Dmaven.repo.local.tail=${users}`] };
}

export interface OfflineMaven {
  /** Maven's global settings file. */
  readonly settings: string;
  /** For the JVM. */
  readonly properties: readonly string[];
}

const relocation = (plugin: string, from: string, to: string): string => `<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>${GROUP}</groupId><artifactId>${plugin}</artifactId><version>${from}</version>
  <distributionManagement><relocation><version>${to}</version></relocation></distributionManagement>
</project>`;

/** The file in which jdtls's Maven names the plugins that a project gets unasked. */
async function defaultBindings(executable: string): Promise<string> {
  const [runtime] = BUNDLE_FOLDERS.map((name) => join(realPath(executable), "../..", name)).flatMap((folder) =>
    listing(folder).flatMap(({ name }) =>
      /^org\.eclipse\.m2e\.maven\.runtime_.*\.jar$/.test(name) ? join(folder, name) : [],
    ),
  );
  const core = runtime && entryOf(await readFile(runtime), /\/maven-core-[^/]*\.jar$/);
  await pause();
  const bindings = core && entryOf(core, /\/default-bindings\.xml$/);
  return bindings ? strFromU8(bindings) : "";
}

const entryOf = (archive: Uint8Array, wanted: RegExp): Uint8Array | undefined =>
  Object.values(unzipSync(archive, { filter: ({ name }) => wanted.test(name) }))[0];
