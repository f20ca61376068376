// Provisioning on settings recorded from real IDEs, from the folder in JETBRAINS_SAMPLES.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { diffLines } from "diff";
import { expect, test } from "vitest";
import { toolboxLocations } from "../../src/daemon/backends/jetbrains/install/locations.ts";
import { readMcpSettings } from "../../src/daemon/backends/jetbrains/install/settings.ts";
import { snapshot, trust, withIdes } from "../ides/support.ts";

const sample = (name) => readFileSync(join(process.env.JETBRAINS_SAMPLES, name), "utf8");

test.each([
  ["mcpServer-enabled-port.xml", "trusted-paths-unix.xml", false],
  ["mcpServer-disabled-brave.xml", "trusted-paths-windows.xml", true],
  ["mcpServer-legacy-plugin.xml", "trusted-paths-unix.xml", false],
])("%s and %s gain only rig's lines, and lose them again", async (server, trusted, brave) => {
  const { box, ide } = withIdes([{}]);
  const options = box.files(join(ide.folders.config, "options"), {
    "mcpServer.xml": sample(server),
    "ide.general.xml": sample("ide.general.xml"),
    "trusted-paths.xml": sample(trusted),
  });
  const before = snapshot(options);
  await trust(box, box.files("shop"));
  await box.rigctlJson(["provision", "--yes"]);
  const after = snapshot(options);
  const changed = (name, how) => diffLines(before[name], after[name]).flatMap((part) => (part[how] ? part.value : []));
  expect(await readMcpSettings(ide.folders.config)).toMatchObject({ enabled: true, brave });
  expect([...changed("mcpServer.xml", "removed"), ...changed("trusted-paths.xml", "removed")]).toEqual([]);
  expect(changed("trusted-paths.xml", "added")).toEqual(['        <entry key="$USER_HOME$/shop" value="true" />\n']);
  expect(after["ide.general.xml"]).toBe(before["ide.general.xml"].replace('value="-1"', 'value="0"'));
  await box.rigctlJson(["provision", "--undo", "--yes"]);
  expect(snapshot(options)).toEqual(before);
});

test("a trusted location counts as the user's choice", async () => {
  const { box, ide } = withIdes([{}]);
  box.files(ide.folders.config, { "options/trusted-paths.xml": sample("trusted-paths-unix.xml") });
  const check = async (folder) => (await box.rigctl(["trust", "--check", box.files(folder)])).code;
  expect([await check("Projects/beta"), await check("Downloads/beta")]).toEqual([0, 1]);
});

test("Toolbox's list and a product's own description are read", async () => {
  expect(toolboxLocations(sample("toolbox-state-windows.json"))).toEqual([expect.stringMatching(/\\PhpStorm 2$/)]);
  const { box, configure } = withIdes([]);
  configure({ paths: [box.files("idea", { "product-info.json": sample("product-info-idea-linux.json") })] });
  const { installations, problems } = await box.rigctlJson(["ides"]);
  expect(installations).toMatchObject([{ id: "idea", product: "IntelliJ IDEA 2024.3" }]);
  expect(problems).toMatchObject([{ message: expect.stringContaining("has no MCP server") }]);
});
