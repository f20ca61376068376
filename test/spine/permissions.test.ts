import { chmodSync, readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { GREET, TSCONFIG } from "../code/project.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { makeReadOnly, unprivilegedSandbox } from "../support/unprivileged.ts";

const DENY = { policy: { rules: [{ action: "deny", tool: "a__reply" }] } };
const problemsOf = async (box) => (await box.rigctlJson(["status"])).problems;
const shop = (box) => box.repository("shop", { "tsconfig.json": TSCONFIG, "greet.ts": GREET });

/** To rig, such a file is the same as one of root's. */
function forbid(box, folder, files) {
  box.files(folder, files);
  for (const name of Object.keys(files)) chmodSync(box.path(folder, name), 0);
}

test("the daemon works without state files that it may not read, and leaves them as they are", async () => {
  const box = unprivilegedSandbox();
  const server = await startMcpServer(box);
  box.configure({ endpoints: [{ id: "a", url: server.url }], ...DENY });
  const names = [
    "allowances",
    "last-good-config",
    "launches",
    "provisioning",
    "registry-copy",
    "registry",
    "remotes",
    "tools",
    "trust",
  ];
  const files = Object.fromEntries(names.map((name) => [`${name}.json`, "root's"]));
  forbid(box, ".rig/state", files);
  forbid(box, ".rig", { "daemon.json": "", "logs/daemon.log": "", "logs/daemon-output.log": "" });
  chmodSync(box.files(".rig/logs/calls"), 0);

  const agent = await box.agent({ cwd: shop(box) });
  expect(await agent.text("outline", { file: "greet.ts" })).toMatch(/^1 symbol/);
  expect(await agent.text("a__echo")).toBe("server {}");
  expect(await agent.text("a__reply")).toMatch(/^Error \[denied\]/);
  const reported = (await problemsOf(box)).flatMap(
    ({ message }) => /(\S+)\.json cannot be read: .*EACCES/.exec(message)?.[1] ?? [],
  );
  expect(reported.sort()).toEqual(names.map((name) => box.path(".rig/state", name)).sort());
  await box.rigctl(["stop"]);
  for (const name of Object.keys(files)) chmodSync(box.path(".rig/state", name), 0o600);
  expect(readdirSync(box.path(".rig/state")).map((name) => box.read(".rig/state", name))).toEqual(Object.values(files));
});

test("a pause that cannot be read is taken to hold", async () => {
  const box = unprivilegedSandbox({ config: { ides: { onlyPaths: true } } });
  await box.rigctl(["pause"]);
  await box.rigctl(["stop"]);
  chmodSync(box.path(".rig/state/launches.json"), 0);
  expect(await box.rigctlJson(["ides"])).toMatchObject({ paused: true });
});

test("with a broken config and unreadable last good settings, the daemon does not start without their `deny`", async () => {
  const box = unprivilegedSandbox({ config: DENY });
  await box.rigctl(["start"]);
  await box.rigctl(["stop"]);
  box.configure("{ broken");
  chmodSync(box.path(".rig/state/last-good-config.json"), 0);
  expect(await box.rigctl(["start"])).toMatchObject({
    code: 3,
    stderr: expect.stringMatching(/config\.json.*last-good-config\.json cannot be read/s),
  });
});

test("a damaged state file that cannot be set aside is reported, and stops nothing", async () => {
  const box = unprivilegedSandbox({ config: {} });
  makeReadOnly(box.files(".rig/state", { "tools.json": "{" }));
  await box.agent();
  expect(await problemsOf(box)).toContainEqual(expect.objectContaining({ code: "state_damaged" }));
});

test("when its home turns read-only, a running daemon names the folder and its permissions", async () => {
  const box = unprivilegedSandbox({ config: {} });
  box.files(".rig/language-servers/left-over", { file: "" });
  await box.rigctl(["start"]);
  makeReadOnly(box.path(".rig"));
  const agent = await box.agent({ cwd: shop(box) });
  expect(await agent.text("outline", { file: "greet.ts" })).toMatch(
    /^Error \[invalid_file\]: \S+language-servers cannot be written: .*EACCES.*\nThe call did not run\. .*permissions/,
  );
  expect((await problemsOf(box)).find(({ code }) => code === "state_unsaved").mend).toContain("permissions");
  expect(await box.rigctl(["endpoint", "add", "a", "http://127.0.0.1:1/mcp"])).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(
      /^Error \[invalid_file\]: \S+config\.json could not be written: it is read-only.*permissions/s,
    ),
  });
});

test("whoever starts the daemon in a read-only home is told so", async () => {
  const box = unprivilegedSandbox({ config: {} });
  makeReadOnly(box.path(".rig"));
  const told = expect.stringMatching(/\.rig cannot be written: .*EACCES.*permissions/s);
  expect((await box.agent()).server).toMatchObject({ instructions: told });
  expect(await box.rigctl(["start"])).toMatchObject({ code: 3, stderr: told });
  expect(await box.run(process.execPath, [executable("rigd")])).toMatchObject({ code: 1, stderr: told });
});
