import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { findLocations } from "../../src/daemon/backends/jetbrains/install/locations.ts";
import { productInfo } from "../doubles/jetbrains/products.ts";
import { sandbox } from "../support/fixture.ts";
import { installIde } from "../support/jetbrains.ts";

const TOOLBOX = `${process.platform === "darwin" ? "Library/Application Support" : ".local/share"}/JetBrains/Toolbox`;

function link(target, path) {
  mkdirSync(dirname(path), { recursive: true });
  symlinkSync(target, path);
}

test("rigctl ides lists what Toolbox, the usual folders, PATH and the config have, each once", async () => {
  const box = sandbox({ config: { ides: { paths: ["~/custom/bin/rider", "~/nothing"] } } });
  box.env.PATH += `:${box.path("bin")}`;
  const install = (product, folder, options) => installIde(box, { product, folder, ...options });
  const moved = install("goland", "moved by toolbox");
  install("goland", `${TOOLBOX}/apps/goland-old`, { version: "2025.3" });
  install("android-studio", "Applications/studio", { mcp: { enableMcpServer: undefined } });
  install("rider", "custom");
  link(install("clion", "unpacked").launcher, box.path("bin/clion"));
  link(moved.launcher, box.path("bin/goland"));
  box.files(TOOLBOX, { "state.json": JSON.stringify({ tools: [{ installLocation: moved.folder }, {}, null] }) });
  box.files("Applications/broken", { "product-info.json": "{" });

  const { installations, problems } = await box.rigctlJson(["ides"]);
  const ours = installations.filter(({ location }) => location.startsWith(box.home));
  expect(ours.map(({ id, product, source, shadowed }) => [id, product, source, shadowed])).toEqual([
    ["rider", "JetBrains Rider 2026.2", "config", false],
    ["goland", "GoLand 2026.2", "Toolbox", false],
    ["android-studio", "Android Studio 2026.2", "folder", false],
    ["clion", "CLion 2026.2", "PATH", false],
    ["goland", "GoLand 2025.3", "Toolbox", true],
  ]);
  expect(ours[2].needs).toEqual(["switch the MCP server on"]);
  expect(problems.map(({ code }) => code)).toEqual(expect.arrayContaining(["ide_path_unknown", "needs_provisioning"]));
  const { launchable } = await (await box.agent()).json("list_projects");
  expect(launchable).toContainEqual({ ide: "goland", product: "GoLand 2026.2" });
});

// The system's own folders cannot be faked for a daemon, so these go to the function.
function system() {
  const box = sandbox();
  vi.stubEnv("HOME", box.home);
  vi.stubEnv("XDG_DATA_HOME", "");
  onTestFinished(() => vi.unstubAllEnvs());
  const put = (folder, product, launch, more = {}) => {
    const info = { ...productInfo({ product, version: "2026.2" }), launch, ...more };
    return box.files(folder, { "product-info.json": JSON.stringify(info) });
  };
  const found = (platform) =>
    findLocations({ env: { PATH: box.path("bin") }, configured: [] }, box.path("root"), platform).map(
      ({ source, launcher }) => [source, ...launcher].join(" ").replaceAll(box.home, "~"),
    );
  return { box, put, found };
}

test("on Linux: /opt, snap and flatpak, with a preview after a release", () => {
  const { box, put, found } = system();
  const launch = [{ os: "Linux", launcherPath: "bin/start" }];
  put("root/opt/idea-eap", "idea", launch, { versionSuffix: "EAP", buildNumber: "271.1" });
  put("root/opt/idea", "idea", launch);
  put("root/opt/for-windows", "clion", [{ os: "Windows", launcherPath: "bin/clion64.exe" }]);
  link(put("root/snap/goland/417", "goland", launch), box.path("root/snap/goland/current"));
  box.files("root/snap/bin", { goland: "" });
  put("root/var/lib/flatpak/app/com.jetbrains.Rider/current/active/files/extra/rider", "rider", launch);
  chmodSync(join(box.files("bin", { flatpak: "" }), "flatpak"), 0o755);
  expect(found("linux")).toEqual([
    "folder ~/root/opt/idea/bin/start",
    "snap ~/root/snap/bin/goland",
    "flatpak ~/bin/flatpak run com.jetbrains.Rider",
    "folder ~/root/opt/idea-eap/bin/start",
  ]);
});

test("on macOS: both Applications folders", () => {
  const { put, found } = system();
  const launch = (name) => [{ os: "macOS", launcherPath: `../MacOS/${name}` }];
  put("root/Applications/Android Studio.app/Contents/Resources", "android-studio", launch("studio"));
  put("Applications/GoLand.app/Contents/Resources", "goland", launch("goland"));
  expect(found("darwin")).toEqual([
    "folder ~/root/Applications/Android Studio.app/Contents/MacOS/studio",
    "folder ~/Applications/GoLand.app/Contents/MacOS/goland",
  ]);
});
