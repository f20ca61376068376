import { readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { isAlive, kill } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { GREET, serverPids, shop, user } from "./project.ts";

const stopped = (pid) => until("the server has stopped", () => !isAlive(pid));

test("all agents share one server, which starts on first use and again after a crash", async () => {
  const { box, root, agent, users } = await shop({ "a.ts": user() });
  await agent.tools();
  expect(serverPids(box)).toEqual([]);
  const others = await Promise.all([1, 2, 3].map(() => box.agent({ cwd: root })));
  const answers = await Promise.all(others.map((other) => other.text("find_references", { symbol: "greet" })));
  for (const answer of answers) expect(answer).toMatch(/^3 references/);
  expect(serverPids(box)).toHaveLength(1);
  kill(serverPids(box)[0]);
  expect(await users()).toEqual(["a.ts"]);
});

test("a server stops when it is idle, and takes its data along", async () => {
  const { box, users } = await shop({ "a.ts": user() }, { config: { languageServerIdleMs: 200 } });
  expect(await users()).toEqual(["a.ts"]);
  await until(
    "no server is left",
    () => serverPids(box).length === 0 && readdirSync(box.path(".rig/language-servers")).length === 0,
  );
  expect(await users()).toEqual(["a.ts"]);
});

test("a server stops when its folder is deleted", async () => {
  const { box, root, users } = await shop();
  await users();
  const [pid] = serverPids(box);
  rmSync(root, { recursive: true });
  await stopped(pid);
});

test("past the cap the server unused for longest stops, and calls wait for room", async () => {
  const { box, users } = await shop({}, { config: { maxLanguageServers: 2 } });
  const projects = ["b", "c", "d"].map((name) => box.repository(name, { "greet.ts": GREET, [`${name}.ts`]: user() }));
  await users();
  const [first] = serverPids(box);
  await users({ project_name: projects[0] });
  const second = serverPids(box).find((pid) => pid !== first);
  await users();
  await users({ project_name: projects[1] });
  await stopped(second);
  expect(isAlive(first)).toBe(true);
  expect(await Promise.all(projects.map((path) => users({ project_name: path })))).toEqual([
    ["b.ts"],
    ["c.ts"],
    ["d.ts"],
  ]);
  await until("two servers are left", () => serverPids(box).length === 2);
});

test("no server outlives a killed daemon, on Linux not even one that hangs", async () => {
  const { box, users } = await shop();
  await users();
  const [pid] = serverPids(box);
  if (process.platform === "linux") kill(pid, "SIGSTOP");
  await box.killDaemon();
  await stopped(pid);
});

test("a missing server gives the command that installs it, and one inside an untrusted project is not run", async () => {
  const { box, root } = await shop({ "a.py": "x = 1\n" }, { env: { PATH: "/usr/bin:/bin" } });
  box.files(root, { "bin/pyright-langserver": `#!/bin/sh\ntouch ${root}/ran\n` });
  await box.run("chmod", ["+x", `${root}/bin/pyright-langserver`]);
  const agent = await box.agent({ cwd: root, env: { PATH: `${root}/bin:bin:/usr/bin:/bin` } });
  expect(await agent.text("outline", { file: "a.py" })).toMatch(
    /^Error \[missing_dependency\].*npm install --global basedpyright/s,
  );
  expect(readdirSync(root)).not.toContain("ran");
});
