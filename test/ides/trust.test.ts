import { cpSync, existsSync, rmdirSync, symlinkSync, writeFileSync } from "node:fs";
import { expect, test } from "vitest";
import { componentXml } from "../doubles/jetbrains/products.ts";
import { installIde } from "../support/jetbrains.ts";
import { rigctlAtTerminal } from "../support/pty.ts";
import { until } from "../support/until.ts";
import { optionsFile, readOptions, snapshot, trust, withIdes } from "./support.ts";

const isTrusted = async (box, path) => (await box.rigctl(["trust", "--check", path])).stdout === "trusted\n";

function chooseInIde(box, ide, verdicts) {
  const entries = Object.entries(verdicts).map(([path, is]) => `<entry key="$USER_HOME$/${path}" value="${is}" />`);
  const lines = ['<option name="TRUSTED_PROJECT_PATHS"><map>', ...entries, "</map></option>"];
  box.files(ide.folders.config, { "options/trusted-paths.xml": componentXml("Trusted.Paths", lines) });
}

test("trust is granted only at a terminal, covers what is inside and the worktrees, and can be revoked", async () => {
  const { box } = withIdes([]);
  const shop = box.repository("shop", { "src/a.go": "" });
  const worktree = box.worktree("shop", "fix");
  symlinkSync(shop, box.path("link"));
  expect((await box.rigctl(["trust", shop])).stderr).toContain("needs a terminal");
  expect(await isTrusted(box, shop)).toBe(false);

  await trust(box, "link");
  await box.killDaemon();
  expect((await box.rigctl(["trust"])).stdout).toBe(`${shop}\n`);
  expect(await isTrusted(box, "shop/src")).toBe(true);
  expect(await isTrusted(box, "fix/src")).toBe(true);
  expect(await isTrusted(box, box.files("shop2"))).toBe(false);
  expect(await isTrusted(box, box.files("download", { ".git": box.read("fix/.git") }))).toBe(false);

  expect((await box.rigctl(["trust", "--revoke", "shop/src"])).stderr).toContain(`It lies inside ${shop}`);
  expect((await box.rigctl(["trust", "--revoke", "shop"])).code).toBe(0);
  expect(await box.rigctl(["trust", "--check", worktree])).toMatchObject({ code: 1, stdout: "not trusted\n" });
});

test("the home folder and what is no folder are refused, and a damaged list grants nothing", async () => {
  const { box } = withIdes([]);
  expect((await rigctlAtTerminal(box, ["trust", box.home])).text).toContain("everything that you download");
  expect((await rigctlAtTerminal(box, ["trust", "missing"])).text).toContain("is not a folder");
  await trust(box, box.files("shop"));
  await box.killDaemon();
  writeFileSync(box.path(".rig/state/trust.json"), box.read(".rig/state/trust.json").slice(0, -3));
  expect(await isTrusted(box, "shop")).toBe(false);
  expect((await rigctlAtTerminal(box, ["trust", "shop"])).text).toContain("trust.json is damaged");
});

test("the user's choice in the latest version of an IDE counts, and a refusal there is never overridden", async () => {
  const { box, ide } = withIdes([{}]);
  for (const folder of ["code/shop", "code/foreign", "former"]) box.files(folder);
  chooseInIde(box, installIde(box, { version: "2025.3" }), { former: true });
  chooseInIde(box, ide, { code: true, "code/foreign": false });
  expect(await isTrusted(box, "code/shop")).toBe(true);
  expect(await isTrusted(box, "code/foreign")).toBe(false);
  expect(await isTrusted(box, "former")).toBe(false);

  await trust(box, "code/foreign");
  const before = readOptions(ide, "trusted-paths.xml");
  await box.rigctlJson(["provision", "--yes"]);
  expect(readOptions(ide, "trusted-paths.xml")).toBe(before);

  chooseInIde(box, ide, {});
  await until("the change is seen", async () => !(await isTrusted(box, "code/shop")));
});

test("rig's own mark in an IDE does not outlive the grant, even while the IDE runs or after an upgrade", async () => {
  const { box, ide, configure } = withIdes([{}]);
  await trust(box, box.files("shop"));
  await box.rigctlJson(["provision", "--yes"]);
  const upgraded = installIde(box, { version: "2026.3" });
  cpSync(optionsFile(ide, "trusted-paths.xml"), optionsFile(upgraded, "trusted-paths.xml"));
  configure({ paths: [upgraded.folder] });
  await box.rigctl(["restart"]);
  await upgraded.start();

  const { stdout } = await box.rigctl(["trust", "--revoke", "shop"]);
  expect(stdout).toContain("waits until GoLand 2026.3 has stopped");
  expect(await isTrusted(box, "shop")).toBe(false);
  await upgraded.quit();
  await until("no file has the mark", () => !JSON.stringify(snapshot(box.path(".config"))).includes("/shop"));
  expect(await isTrusted(box, "shop")).toBe(false);
});

test("a refusal in an IDE beats the trust of a folder around it, and that of a worktree's repository", async () => {
  const { box, ides } = withIdes([{}, { product: "idea" }]);
  const [goland, idea] = ides;
  box.repository("shop");
  for (const folder of ["fix", "strangers-patch"]) box.worktree("shop", folder);
  for (const folder of ["code/foreign", "work/foreign"]) box.files(folder);
  chooseInIde(box, goland, { shop: true, "strangers-patch": false, "code/foreign": false, "work/foreign": false });
  chooseInIde(box, idea, { code: true });
  await trust(box, "work");
  for (const folder of ["strangers-patch", "code/foreign", "work/foreign"]) {
    expect.soft(await isTrusted(box, folder), folder).toBe(false);
  }
  await trust(box, "shop");
  await box.rigctlJson(["provision", "--yes"]);
  expect(readOptions(idea, "trusted-paths.xml")).toContain("/fix");
  expect(readOptions(idea, "trusted-paths.xml")).not.toContain("strangers-patch");

  await trust(box, "strangers-patch");
  expect(await isTrusted(box, "strangers-patch")).toBe(true);
});

test("no IDE gets, or keeps, a mark that would cover a folder which the user refused in another", async () => {
  const { box, ides } = withIdes([{}, { product: "idea" }]);
  const [goland, idea] = ides;
  for (const folder of ["work/foreign", "code/foreign"]) box.files(folder);
  chooseInIde(box, goland, { "work/foreign": false });
  for (const folder of ["work", "code"]) await trust(box, folder);
  await box.rigctlJson(["call", "list_projects"], { cwd: box.repository("work/shop") });
  const marked = async () => {
    await box.rigctlJson(["provision", "idea", "--yes"]);
    return [...readOptions(idea, "trusted-paths.xml").matchAll(/USER_HOME\$\/(.*?)"/g)].map(([, path]) => path);
  };
  expect(await marked()).toEqual(["code", "work/shop"]);

  chooseInIde(box, goland, { "work/foreign": false, "code/foreign": false });
  await until("the refusal is seen", async () => !(await isTrusted(box, "code/foreign")));
  expect(await marked()).toEqual(["work/shop"]);
});

test("the user's choice in one version is not taken for the mark that rig made in another", async () => {
  const { box, ides } = withIdes([{ version: "2026.2" }, { version: "2026.1" }]);
  const [latest, earlier] = ides;
  chooseInIde(box, latest, { shop: true });
  const before = snapshot(box.path(".config"));
  await (await box.agent({ cwd: box.repository("shop") })).call("list_projects");
  await box.rigctlJson(["provision", "--yes"]);
  expect(readOptions(earlier, "trusted-paths.xml")).toContain("/shop");
  await box.rigctl(["restart"]);
  expect.soft(await isTrusted(box, "shop")).toBe(true);
  await box.rigctlJson(["provision", "--undo", "--yes"]);
  expect(snapshot(box.path(".config"))).toEqual(before);
});

test("rig's mark on a folder that has become a link does not trust the link's target", async () => {
  const { box } = withIdes([{}]);
  await trust(box, box.files("shop"));
  await box.rigctlJson(["provision", "--yes"]);
  rmdirSync(box.path("shop"));
  symlinkSync(box.files("download"), box.path("shop"));
  await box.rigctl(["restart"]);
  expect(await isTrusted(box, "download")).toBe(false);
});

test("a file that rig made for its marks goes with the last of them, in any order", async () => {
  const { box, ide } = withIdes([{}]);
  for (const folder of ["a", "b"]) await trust(box, box.files(folder));
  await box.rigctlJson(["provision", "--yes"]);
  await box.rigctl(["trust", "--revoke", "a"]);
  expect(readOptions(ide, "trusted-paths.xml")).toContain("/b");
  await box.rigctl(["trust", "--revoke", "b"]);
  expect(existsSync(optionsFile(ide, "trusted-paths.xml"))).toBe(false);
});
