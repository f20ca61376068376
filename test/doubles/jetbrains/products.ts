import { join } from "node:path";

/** Name, product code, folder prefix, and the offset of its MCP port. */
export const PRODUCTS = {
  idea: ["IntelliJ IDEA", "IU", "IntelliJIdea", 0],
  clion: ["CLion", "CL", "CLion", 20],
  datagrip: ["DataGrip", "DB", "DataGrip", 60],
  goland: ["GoLand", "GO", "GoLand", 80],
  phpstorm: ["PhpStorm", "PS", "PhpStorm", 100],
  pycharm: ["PyCharm", "PY", "PyCharm", 120],
  rider: ["JetBrains Rider", "RD", "Rider", 140],
  rubymine: ["RubyMine", "RM", "RubyMine", 160],
  rustrover: ["RustRover", "RR", "RustRover", 180],
  webstorm: ["WebStorm", "WS", "WebStorm", 200],
  "android-studio": ["Android Studio", "AI", "AndroidStudio", 0],
};

export const baselineOf = (version) => Number(version.slice(2, 4) + version[5]);

export function productInfo({ product, version }) {
  const [name, productCode, prefix] = PRODUCTS[product];
  const program = product === "android-studio" ? "studio" : product;
  const launch = (os) => ({
    os,
    arch: process.arch === "arm64" ? "aarch64" : "amd64",
    launcherPath: `bin/${program}`,
    vmOptionsFilePath: `bin/${program}64.vmoptions`,
  });
  return {
    name,
    version,
    buildNumber: `${baselineOf(version)}.1234.56`,
    productCode,
    envVarBaseName: program.toUpperCase(),
    dataDirectoryName: prefix + version.slice(0, 6),
    productVendor: product === "android-studio" ? "Google" : "JetBrains",
    launch: [launch(process.platform === "darwin" ? "macOS" : "Linux")],
  };
}

/** `configFolder` moves the config, as `idea.config.path` does, and the caches with it. */
export function foldersOf(options, home) {
  const { productVendor, dataDirectoryName } = productInfo(options);
  const [config, cache, data] =
    process.platform === "darwin"
      ? ["Library/Application Support", "Library/Caches", "Library/Application Support"]
      : [".config", ".cache", ".local/share"];
  const under = (root) => join(home, root, productVendor, dataDirectoryName);
  return {
    config: options.configFolder ?? under(config),
    system: options.configFolder ? `${options.configFolder}-system` : under(cache),
    plugins: process.platform === "darwin" ? join(under(config), "plugins") : under(data),
    discovery: join(home, data, "JetBrains", "discovery"),
  };
}

const escaped = (value) => String(value).replaceAll("&", "&amp;").replaceAll('"', "&quot;").replaceAll("<", "&lt;");

export const optionXml = (name, value) => `<option name="${name}" value="${escaped(value)}" />`;

export const componentXml = (name, lines) =>
  ["<application>", `  <component name="${name}">`, ...lines.map((line) => `    ${line}`), "  </component>"]
    .concat("</application>")
    .join("\n");

export const settingsXml = (name, values) =>
  componentXml(
    name,
    Object.entries(values).flatMap(([key, value]) => (value === undefined ? [] : optionXml(key, value))),
  );

/** `projects` maps each path to `{ opened, at }`. */
export function recentProjectsXml(projects, home) {
  const entries = [...projects].map(
    ([path, { opened, at }]) =>
      `<entry key="${escaped(path.replace(home, () => "$USER_HOME$"))}"><value>` +
      `<RecentProjectMetaInfo${opened ? ' opened="true"' : ""}>${optionXml("activationTimestamp", at)}` +
      "</RecentProjectMetaInfo></value></entry>",
  );
  return componentXml("RecentProjectsManager", ['<option name="additionalInfo"><map>', ...entries, "</map></option>"]);
}
