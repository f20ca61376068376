import { hash } from "node:crypto";
import { chmodSync, cpSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { locationsIn } from "../support/code-scenario.ts";
import { inTestTools } from "../support/package.ts";
import { sandboxWithServers, trust } from "./code-tools.ts";

async function open(files, { trusted = false, ...options } = {}) {
  const box = sandboxWithServers(options);
  const root = box.repository("shop", files);
  if (trusted) await trust(box, root);
  const agent = await box.agent({ cwd: root });
  /** The lines of a complete answer's places, or the answer itself. */
  const lines = async (tool, input) => {
    const answer = await agent.text(tool, input);
    return /^\d+ /.test(answer) ? locationsIn(answer).map(({ file, line }) => `${file}:${line}`) : answer;
  };
  const faults = (file = ".") => lines("diagnostics", { file });
  return { box, root, agent, faults, uses: (symbol) => lines("find_references", { symbol }) };
}

const environment = (folder, packages) => ({
  [`${folder}/pyvenv.cfg`]: "home = /usr/bin\n",
  ...Object.fromEntries(
    Object.entries(packages).map(([file, text]) => [`${folder}/lib/python3.11/site-packages/${file}`, text]),
  ),
});

test("Python: a file is renamed in the encoding that it declares, unless that lacks a letter", async () => {
  // The second byte of this character is a backslash.
  const source = (name) =>
    Buffer.from(`# coding: shift_jis\nfrom lib import ${name}\nprint("\x95\\", ${name}())\n`, "latin1");
  const { root, agent } = await open({ "lib.py": "def greet(): pass\n", "main.py": source("greet") });
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "grüße" })).toMatch(
    /^Error \[invalid_file\]: main\.py is in shift_jis/,
  );
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hail" })).toContain('+print("表", hail())');
  expect(readFileSync(join(root, "main.py"))).toEqual(source("hail"));
});

test.for(["pyright", "basedpyright"])("%s gives each project its own packages and settings", async (python) => {
  const { box, root, faults, uses } = await open(
    {
      ".gitignore": ".venv\n",
      "api/pyproject.toml": '[project]\nname = "api"\ndependencies = ["shop-core"]\n',
      "api/app.py": "import web\nimport queues\nfrom core import total\n\ndef f(a):\n    return total(a)\n",
      "jobs/pyproject.toml": "[tool.pyright]\nreportAssignmentType = false\n",
      "jobs/run.py": 'import queues\nimport web\nsize: int = ""\n',
      "lab/environment.yml": "name: lab\n",
      "lab/plot.py": "import charts\n",
      "core/pyproject.toml": '[project]\nname = "shop_core"\n',
      "core/src/core/__init__.py": "def total(a): return a\n",
    },
    { python },
  );
  const poetry = `.cache/pypoetry/virtualenvs/jobs-${hash("sha256", join(root, "jobs"), "base64url").slice(0, 8)}-py3.11`;
  box.files(root, {
    ...environment("api/.venv", { "web.py": "" }),
    "api/.venv/bin/python": `#!/bin/sh\n: > ${root}/ran\n`,
  });
  chmodSync(join(root, "api/.venv/bin/python"), 0o755);
  box.files(box.home, {
    ...environment(poetry, { "queues.py": "" }),
    ".conda/environments.txt": `${box.home}/envs/lab\n`,
    "envs/lab/conda-meta/history": "",
    "envs/lab/lib/python3.12/site-packages/charts.py": "",
  });
  expect(await faults()).toEqual(["api/app.py:2", "jobs/run.py:2"]);
  expect(await uses("total")).toEqual(["api/app.py:3", "api/app.py:6", "core/src/core/__init__.py:1"]);
  box.files(root, environment("api/.venv", { "queues.py": "" }));
  expect(await faults()).toEqual(["jobs/run.py:2"]);
  expect(existsSync(join(root, "ran"))).toBe(false);
});

test.for([
  ["pyright", { "pyrightconfig.json": '{ "typeCheckingMode": "strict", "extraPaths": ["lib"] } // ours' }],
  ["basedpyright", { "pyproject.toml": '[tool.basedpyright]\nextraPaths = ["lib"]\n' }],
])("%s is as strict as the project asks", async ([python, config]) => {
  const files = { ...config, "lib/near.py": "", "a.py": "import near\nprint(near)\ndef f(a):\n    print(1)\n" };
  const { faults } = await open(files, { python });
  expect(new Set(await faults("a.py"))).toEqual(new Set(["a.py:3"]));
});

test("Rust: std's macros and all features are seen, also features that exclude each other", async () => {
  const lib = `pub fn one() -> u8 { 1 }
pub fn show() { println!("{}", one()); }
#[cfg(feature = "fast")]
pub fn fast() -> u8 { one() }
#[cfg(feature = "small")]
pub fn small() -> u8 { one() }
#[cfg(all(feature = "fast", feature = "small"))]
compile_error!("choose one");
`;
  const { box, root, faults, uses } = await open(
    {
      ".gitignore": "target\n",
      "Cargo.toml":
        '[package]\nname = "p"\nversion = "0.1.0"\nedition = "2021"\n[features]\ndefault = ["fast"]\nfast = []\nsmall = []\n',
      "src/lib.rs": lib,
      "benches/speed.rs": "#![feature(test)]\nextern crate test;\n",
    },
    { trusted: true },
  );
  expect(await uses("one")).toEqual([1, 2, 4, 6].map((line) => `src/lib.rs:${line}`));
  expect(await faults()).toEqual([]);
  box.files(root, { "src/lib.rs": lib.replace("small() -> u8", "small() -> bool") });
  expect(await faults()).toEqual(["src/lib.rs:6"]);
});

test("Go: files under other tags are searched and checked, and twins are no error", async () => {
  const tagged = (constraint, body) => `//go:build ${constraint}\n\npackage m\n\n${body}\n`;
  const { box, root, faults, uses } = await open({
    "go.mod": "module m\n\ngo 1.22\n",
    "a.go": "package m\n\nfunc Open() int { return 1 }\n",
    "it.go": tagged("integration", "var _ = Open()"),
    "fast.go": tagged("!pure", "func Sum() int { return 1 }"),
    "pure.go": tagged("pure", "func Sum() int { return 2 }"),
    "mysql.go": tagged("mysql", "func Dial() {}"),
    "sqlite.go": tagged("sqlite", "func Dial() {}"),
    "old.go": tagged("!go1.21", "func Sum() {}"),
    "_tools/a.go": 'package main\n\nimport "m"\n\nfunc main() { help(m.Open()) }\n',
    "_tools/b.go": "package main\n\nfunc help(int) {}\n",
  });
  expect(await uses("Open")).toEqual(["_tools/a.go:5", "a.go:3", "it.go:5"]);
  expect(await faults()).toEqual([]);
  box.files(root, {
    "pure.go": tagged("pure", 'func Sum() int { return "" }'),
    "_tools/b.go": "package main\n\nfunc help(string) {}\n",
  });
  expect(await faults()).toEqual(["_tools/a.go:5", "pure.go:5"]);
});

test("C++: compile_flags.txt gives an index of all files, outside the project", async () => {
  const { box, root, uses } = await open({
    ".gitignore": "compile_flags.txt\n",
    "compile_flags.txt": "-xc++\n-Iinclude\n",
    "include/vec.h": "struct Vec {\n  Vec operator+(Vec o) const { return o; }\n};\n",
    "src/use.cpp": '#include "vec.h"\nVec twice(Vec v) { return v + v; }\n',
  });
  expect(await uses("Vec::operator+")).toEqual(["include/vec.h:2", "src/use.cpp:2"]);
  expect(box.git(root, "status", "--short")).toBe("");
});

test("C: a header that relies on its includer has only the errors that the build has", async () => {
  const header = (member) => `static int first(Pair *pair) {\n  return pair->${member};\n}\n`;
  const { box, root, faults } = await open({
    "compile_flags.txt": "-std=c11\n",
    "first.h": header("left"),
    "all.h": 'typedef struct { int left; } Pair;\n#include "first.h"\n',
    "main.c": '#include "all.h"\nint main(void) { return first(0); }\n',
  });
  expect(await faults("first.h")).toEqual([]);
  box.files(root, { "first.h": header("right") });
  expect(await faults("first.h")).toEqual(["first.h:2"]);
});

test("Java: a Maven project is imported offline from what an older Maven fetched, and nothing is built", async () => {
  const { box, root, faults, uses } = await open(
    {
      "pom.xml": readFileSync(inTestTools("maven/pom.xml"), "utf8"),
      "src/main/java/shop/Cart.java": "package shop;\nclass Cart {\n  int total() { return 1; }\n}\n",
      "src/test/java/shop/CartTest.java":
        "package shop;\npublic class CartTest {\n  @org.junit.Test public void adds() { new Cart().total(); }\n}\n",
    },
    { trusted: true },
  );
  const repository = join(box.home, ".m2/repository");
  cpSync(inTestTools("maven/repository"), repository, { recursive: true });
  const fetched = readdirSync(repository, { recursive: true });
  expect(await uses("total")).toEqual(["src/main/java/shop/Cart.java:3", "src/test/java/shop/CartTest.java:3"]);
  expect(await faults()).toEqual([]);
  box.files(root, { "src/main/java/shop/Cart.java": "package shop;\nclass Cart {}\n" });
  expect(await faults()).toEqual(["src/test/java/shop/CartTest.java:3"]);
  expect(box.git(root, "status", "--short")).toBe(" M src/main/java/shop/Cart.java\n");
  expect(readdirSync(repository, { recursive: true })).toEqual(fetched);
});
