import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { CODE_PROJECTS, createCodeProject } from "../support/code-scenario.ts";
import { processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { sandboxWithServers, trust } from "./code-tools.ts";

const SECRET = "hush1234";

async function guestOf(box, root, ...options) {
  return box.agent({ args: ["--socket", (await box.rigctlJson(["share", root, ...options])).socket] });
}

/** In each, `leak` has the value of a constant outside the share, and `fine` a type from the standard library. */
test.for([
  {
    language: "Python",
    file: "a.py",
    outside: { "keys.py": `KEY = "${SECRET}"\n` },
    files: {
      "pyrightconfig.json": '{ "extraPaths": ["../private"] }',
      "a.py":
        "import os\nfrom typing import Final\nfrom keys import KEY\nleak: Final = KEY\nfine = os.getpid()\nx: int = KEY\n",
    },
    type: "int",
  },
  {
    language: "Go",
    file: "a.go",
    outside: { "go.mod": "module keys\n\ngo 1.21\n", "keys.go": `package keys\n\nconst KEY = "${SECRET}"\n` },
    files: {
      "go.mod": "module shop\n\ngo 1.21\n\nrequire keys v0.0.0\n\nreplace keys => ../private\n",
      "a.go": 'package shop\n\nimport "keys"\n\nconst leak = keys.KEY\n',
    },
    inside: { "go.mod": "module shop\n\ngo 1.21\n", "a.go": 'package shop\n\nimport "os"\n\nvar fine = os.Getpid()\n' },
    type: "int",
  },
  {
    language: "C",
    file: "a.c",
    outside: { "keys.h": `#define KEY "${SECRET}"\n` },
    files: {
      "compile_flags.txt": "-xc\n",
      "a.c": '#include "../private/keys.h"\nstatic const char *const leak = KEY;\n',
    },
    inside: { "a.c": "#include <stdint.h>\nuint32_t fine;\n" },
    type: "unsigned int",
  },
  {
    language: "Rust",
    file: "src/lib.rs",
    readOnly: true,
    outside: { "keys.rs": `pub const KEY: &str = "${SECRET}";\ncompile_error!("${SECRET}");\n` },
    files: {
      "Cargo.toml": '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
      "src/lib.rs": '#[path = "../../private/keys.rs"]\nmod keys;\npub const leak: &str = keys::KEY;\n',
    },
    inside: { "src/lib.rs": 'pub fn f() {\n    let fine = std::process::id();\n    println!("{fine}");\n}\n' },
    type: "u32",
  },
])("$language: a share's server reads its libraries and nothing else outside", async (given) => {
  const { file, outside, files, inside = {}, readOnly, type } = given;
  const box = sandboxWithServers();
  box.files("private", outside);
  const root = box.repository("shop", files);
  await trust(box, root);
  const guest = await guestOf(box, root, ...(readOnly ? ["--read-only"] : []));
  const told = async (agent, symbol) =>
    (await agent.text("describe_symbol", { symbol, file })) + (await agent.text("diagnostics", { file }));
  expect(await told(await box.agent({ cwd: root }), "leak")).toContain(SECRET);
  expect(await told(guest, "leak")).not.toContain(SECRET);
  box.files("shop", inside);
  const answer = await told(guest, "fine");
  expect(answer).toContain(type);
  expect(answer).toMatch(given.inside ? /0 errors/ : /1 error/);
  expect(answer).not.toContain("INCOMPLETE");
});

test("Python: a share's agent cannot rename an override of a library's method", async () => {
  const box = sandboxWithServers();
  const source = "import unittest\n\nclass Mine(unittest.IsolatedAsyncioTestCase):\n    def setUp(self): ...\n";
  const guest = await guestOf(box, box.repository("shop", { "a.py": source }));
  expect(await guest.text("rename_symbol", { symbol: "setUp", new_name: "begin" })).toMatch(
    /^Error \[outside_project\]/,
  );
});

test("Java: a read-only share's server answers", async () => {
  const box = sandboxWithServers();
  const root = createCodeProject(box, CODE_PROJECTS.java);
  await trust(box, root);
  expect(await (await guestOf(box, root, "--read-only")).text("diagnostics")).toMatch(/^0 errors.*\(jdtls\)/s);
});

test("no server runs a build script that a share's agent can write", async () => {
  const box = sandboxWithServers();
  const manifest = '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n';
  const root = box.repository("shop", { "Cargo.toml": manifest, "src/lib.rs": "pub fn total() {}\n" });
  await trust(box, root);
  const host = await box.agent({ cwd: root });
  const ask = (agent) => agent.text("diagnostics", { file: "src/lib.rs" });
  const isRunning = () => processesWithHome(box.home).some(({ command }) => command.includes("rust-analyzer"));
  expect(await ask(host)).toMatch(/^0 errors/);
  expect(isRunning()).toBe(true);

  const guest = await guestOf(box, root);
  await until("the running server has stopped", () => !isRunning());
  box.files("shop", { "build.rs": `fn main() { std::fs::write("${box.path("ran")}", "").unwrap(); }\n` });
  for (const agent of [guest, host]) expect(await ask(agent)).toMatch(/^Error \[untrusted\].*the share shop can write/);
  expect(existsSync(box.path("ran"))).toBe(false);

  await box.rigctl(["share", "remove", "shop"]);
  expect(await ask(host)).toMatch(/^0 errors/);
  expect(existsSync(box.path("ran"))).toBe(true);
});
