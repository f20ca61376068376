import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { zipSync } from "fflate";
import { VERSION } from "../../src/common/version.ts";
import { EXTENSION } from "../../src/common/wire/vscode.ts";
import { bundle } from "./bundle.ts";
import { thirdPartyNotices } from "./notices.ts";

const SCRIPT = ".cache/extension/extension.cjs";
const RECIPES = "src/extension/recipes";

const manifest = {
  ...EXTENSION,
  version: VERSION,
  displayName: "rig",
  description: "Lets your coding agents use this window, through rig.",
  license: "MIT",
  engines: { vscode: "^1.90.0" },
  main: "extension.cjs",
  // It belongs on the machine that has the files, where the daemon is.
  extensionKind: ["workspace"],
  activationEvents: ["onStartupFinished"],
  capabilities: { untrustedWorkspaces: { supported: true }, virtualWorkspaces: false },
  contributes: { commands: [{ command: "rig.showActivity", category: "rig", title: "Show What Agents Did" }] },
};

const PACKAGE_MANIFEST = `<?xml version="1.0" encoding="utf-8"?>
<PackageManifest Version="2.0.0" xmlns="http://schemas.microsoft.com/developer/vsx-schema/2011">
  <Metadata>
    <Identity Language="en-US" Id="${manifest.name}" Version="${VERSION}" Publisher="${manifest.publisher}"/>
    <DisplayName>${manifest.displayName}</DisplayName>
    <Description>${manifest.description}</Description>
  </Metadata>
  <Installation><InstallationTarget Id="Microsoft.VisualStudio.Code"/></Installation>
  <Assets><Asset Type="Microsoft.VisualStudio.Code.Manifest" Path="extension/package.json" Addressable="true"/></Assets>
</PackageManifest>
`;

/** Builds dist/rig.vsix, which is a zip file. Returns the files that went into its script. */
export async function buildExtension(): Promise<string[]> {
  const inputs = await bundle("src/extension/main.ts", SCRIPT, { external: ["vscode"] });
  const recipes = readdirSync(RECIPES).map((file) => [file, readFileSync(`${RECIPES}/${file}`)]);
  const files = {
    "extension.vsixmanifest": Buffer.from(PACKAGE_MANIFEST),
    extension: {
      "package.json": Buffer.from(JSON.stringify(manifest, null, 2)),
      [manifest.main]: readFileSync(SCRIPT),
      "LICENSE.txt": readFileSync("LICENSE"),
      "THIRD-PARTY-NOTICES.txt": Buffer.from(thirdPartyNotices(inputs)),
      recipes: Object.fromEntries(recipes),
    },
  };
  // A fixed time, so that the same sources give the same bytes.
  writeFileSync("dist/rig.vsix", zipSync(files, { mtime: "2000-01-01T12:00:00" }));
  return inputs;
}
