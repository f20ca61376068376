import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { possibleIn } from "../code/project.ts";
import { CODE_PROJECTS, createCodeProject, locationsIn } from "../support/code-scenario.ts";
import { inTestTools } from "../support/package.ts";
import { isAlive, processesWithHome } from "../support/processes.ts";
import { until } from "../support/until.ts";
import { sandboxWithServers, trust } from "./code-tools.ts";

async function open(files, { trusted = false, ...options } = {}) {
  const box = sandboxWithServers(options);
  const root = createCodeProject(box, { files });
  if (trusted) await trust(box, root);
  const agent = await box.agent({ cwd: root });
  /** The files of a complete list of references, or the answer itself. */
  const uses = async (symbol, input = {}) => {
    const answer = await agent.text("find_references", { symbol, ...input });
    return /^\d+ references? /.test(answer) ? locationsIn(answer).map(({ file }) => file) : answer;
  };
  return { box, root, agent, uses };
}

test("several Go modules and platforms are searched and renamed from the root", async () => {
  const { box, root, agent, uses } = await open({
    "lib/go.mod": "module example.invalid/lib\n\ngo 1.22\n",
    "lib/lib.go": "\uFEFFpackage lib; func Greet() int { return 1 }\r\n",
    "lib/lib_windows.go": "package lib\n\nvar OnWindows = Greet()\n",
    "app/go.mod":
      "module example.invalid/app\n\ngo 1.22\n\nrequire example.invalid/lib v0.0.0\n\nreplace example.invalid/lib => ../lib\n",
    "app/main.go":
      'package main\n\nimport "example.invalid/lib"\n\n// Greet is called below.\nfunc main() { println(lib.Greet()) }\n',
  });
  expect(await uses("below")).toMatch(/^Error \[not_found\]/);
  expect(await uses("Greet")).toEqual(["app/main.go", "lib/lib.go", "lib/lib_windows.go"]);
  expect(await agent.text("rename_symbol", { symbol: "Greet", new_name: "Hello" })).toMatch(
    /^Renamed Greet to Hello: 3 files/,
  );
  expect(box.read(root, "lib/lib.go")).toBe("\uFEFFpackage lib; func Hello() int { return 1 }\r\n");
  expect(await box.run("go", ["vet", "."], { cwd: join(root, "app") })).toMatchObject({ code: 0 });
});

test("a repository of several languages answers from its root, and its servers die with the daemon", async () => {
  const { python, go, typescript, rust } = CODE_PROJECTS;
  const under = (folder, { files }) => Object.entries(files).map(([file, text]) => [`${folder}/${file}`, text]);
  const { box, agent, uses } = await open(
    Object.fromEntries([...under("py", python), ...under("go", go), ...under("ts", typescript), ...under("rs", rust)]),
  );
  const answer = await agent.text("find_definition", { symbol: "greet" });
  expect(answer).toMatch(
    /^INCOMPLETE: The Rust files were left out\. .* is not trusted\. .*rigctl trust.*\n3 definitions/,
  );
  expect(locationsIn(answer).map(({ file }) => file)).toEqual(["go/greeting.go", "py/greeting.py", "ts/src/greet.ts"]);
  expect(await uses("greet", { file: "py/main.py" })).toEqual(python.uses.map((file) => `py/${file}`));
  const servers = processesWithHome(box.home).filter(({ command }) => /gopls$|--stdio$/.test(command));
  expect(servers).toHaveLength(3);
  await box.killDaemon();
  await until("the servers have ended", () => !servers.some(({ pid }) => isAlive(pid)));
});

test.for(["pyright", "basedpyright"])(
  "%s sees a virtual environment's packages without running its interpreter",
  async (python) => {
    const { box, root, agent } = await open(
      { ".gitignore": ".venv\n", "main.py": "import gadget\n\nprint(gadget.size)\n" },
      { python },
    );
    box.files(root, {
      ".venv/pyvenv.cfg": "home = /usr/bin\n",
      ".venv/bin/python": `#!/bin/sh\ntouch ${root}/ran\n`,
      ".venv/lib/python3.11/site-packages/other.py": "",
    });
    await box.run("chmod", ["+x", join(root, ".venv/bin/python")]);
    expect(await agent.text("diagnostics", { file: "main.py" })).toMatch(/^1 error/);
    box.files(root, { ".venv/lib/python3.11/site-packages/gadget.py": "size = 1\n" });
    expect(await agent.text("diagnostics", { file: "main.py" })).toMatch(/^0 errors/);
    expect(await agent.text("find_definition", { symbol: "gadget.size" })).toContain("site-packages/gadget.py:1:1");
    expect(existsSync(join(root, "ran"))).toBe(false);
  },
);

test("Python: a field assigned twice is one symbol, and a deleted module is an error at once", async () => {
  const { root, agent, uses } = await open({
    "cart.py":
      "class Cart:\n    def __init__(self):\n        self.size = 0\n\n    def fill(self):\n        self.size = 1\n",
    "main.py": "from cart import Cart\n\nprint(Cart().size)\n",
  });
  expect(await uses("Cart.size")).toEqual(["cart.py", "cart.py", "main.py"]);
  expect(await agent.text("format_file", { file: "main.py" })).toMatch(/^Error \[unsupported\]/);
  rmSync(join(root, "cart.py"));
  expect(await agent.text("diagnostics", { file: "main.py" })).toMatch(/^1 error.*could not be resolved/s);
});

test("C: a changed header reaches its users, and without a compilation database diagnostics says so", async () => {
  const { box, root, agent, uses } = await open({
    "size.h": "int size(void);\n",
    "main.c": '#include "size.h"\nint main(void) { return size(); }\n',
  });
  expect(await uses("size")).toEqual(["main.c", "size.h"]);
  expect(await agent.text("diagnostics", { file: "main.c" })).toMatch(
    /^INCOMPLETE: The project has no compile_commands\.json.*\n0 errors/,
  );
  const database = [{ directory: root, file: "main.c", arguments: ["cc", "-c", "main.c"] }];
  box.files(root, { ".gitignore": "build\n", "build/compile_commands.json": JSON.stringify(database) });
  expect(await uses("size")).toEqual(["main.c", "size.h"]);
  box.files(root, { "size.h": "int size(int scale);\n" });
  expect(await agent.text("diagnostics", { file: "main.c" })).toMatch(
    /^1 error.*\nmain\.c:2:\d+: error: Too few arguments/,
  );
  expect(box.git(root, "status", "--short")).toBe(" M size.h\n?? .gitignore\n");
});

test("Rust: a trait's method is not its implementation, a module's file is renamed, and a stray file is searched", async () => {
  const { box, root, agent, uses } = await open(CODE_PROJECTS.rust.files, { trusted: true });
  expect(await agent.text("find_implementations", { symbol: "Shape.area" })).toMatch(
    /^1 implementation.*\nsrc\/shape\.rs:8:8/,
  );
  expect(await agent.text("rename_symbol", { symbol: "greeting", new_name: "words" })).toContain("+++ b/src/words.rs");
  expect(await agent.text("diagnostics")).toMatch(/^0 errors/);
  box.files(root, { "src/stray.rs": 'fn stray() { crate::words::greet(""); }\n' });
  expect(await uses("greet")).toEqual(
    [...CODE_PROJECTS.rust.uses.map((file) => file.replace("greeting", "words")), "src/stray.rs"].sort(),
  );
  expect(await agent.text("diagnostics", { file: "src/stray.rs" })).toMatch(
    /^INCOMPLETE: src\/stray\.rs is in no build/,
  );
  box.files(root, { "Cargo.toml": `${CODE_PROJECTS.rust.files["Cargo.toml"]}[dependencies]\nunfetched = "1"\n` });
  expect(await uses("greet")).toMatch(/^INCOMPLETE: rust-analyzer reports: Failed to read Cargo metadata/);
});

test("Java without a build file: overloads are told apart, and a class is renamed with its file", async () => {
  const sources = Object.entries(CODE_PROJECTS.java.files).filter(([file]) => file.startsWith("src/"));
  const twice = "package shop;\n\nclass Twice {\n  void put(int a) {}\n  void put(String a) {}\n}\n";
  const { box, root, agent, uses } = await open(
    { ...Object.fromEntries(sources), "src/shop/Twice.java": twice },
    { trusted: true },
  );
  expect(await uses("greet")).toEqual(CODE_PROJECTS.java.uses);
  expect(await uses("Twice.put")).toMatch(/^Error \[ambiguous_symbol\]: 2 symbols/);
  expect(await agent.text("rename_symbol", { symbol: "Greeting", new_name: "Words" })).toContain(
    "+++ b/src/shop/Words.java",
  );
  expect(await agent.text("diagnostics")).toMatch(/^0 errors/);
  expect(box.git(root, "status", "--short")).not.toMatch(/\.project|\.classpath|bin/);
  box.files(root, { "scripts/Loose.java": 'class Loose { String a = shop.Words.greet(""); }\n' });
  expect(await uses("greet", { file: "src/shop/Words.java" })).toEqual(
    ["scripts/Loose.java", ...CODE_PROJECTS.java.uses.map((file) => file.replace("Greeting", "Words"))].sort(),
  );
  expect(await agent.text("diagnostics", { file: "scripts/Loose.java" })).toMatch(
    /^INCOMPLETE: scripts\/Loose\.java is in no build/,
  );
});

test("a server from the config, which only pushes its diagnostics, never passes a file as clean", async () => {
  const javascript = {
    extensions: [".js"],
    command: inTestTools("typescript-language-server/node_modules/.bin/typescript-language-server"),
    args: ["--stdio"],
    initializationOptions: { tsserver: { useSyntaxServer: "never" }, disableAutomaticTypingAcquisition: true },
  };
  const { box, root, agent, uses } = await open(
    {
      "jsconfig.json": '{ "compilerOptions": { "checkJs": true, "types": [] } }',
      "a.js": "export const size = 1;\n",
      "b.js": 'import { size } from "./a.js";\nsize.toFixed();\n',
    },
    { trusted: true, languages: { javascript } },
  );
  expect(await uses("size")).toEqual(["a.js", "b.js", "b.js"]);
  box.files(root, { "a.js": 'export const size = "";\n' });
  const check = () => agent.text("diagnostics", { file: "b.js" });
  expect(await check()).toMatch(/^INCOMPLETE: typescript-language-server does not say when it has finished/);
  await until("the error shows", async () => (await check()).includes("\n1 error"));
});

test("Java: a Maven project that cannot be imported offline is an error, not an empty answer", async () => {
  const { uses } = await open(
    {
      "pom.xml":
        "<project><modelVersion>4.0.0</modelVersion><groupId>a</groupId><artifactId>shop</artifactId><version>1</version>" +
        "<build><plugins><plugin><artifactId>maven-resources-plugin</artifactId><version>0.0.0</version></plugin></plugins></build></project>",
      "src/main/java/A.java": "class A {\n  void greet() {}\n}\n",
    },
    { trusted: true },
  );
  expect(await uses("greet")).toMatch(/^Error \[backend_unavailable\]: jdtls could not load.*languages\.java\.online/s);
});

test.each(["pyright", "basedpyright"])("%s follows aliases, and renames overrides together", async (python) => {
  const { agent, uses } = await open(
    {
      "base.py": "def greet(): pass\nclass Base:\n    def work(self): pass\nclass Other:\n    def work(self): pass\n",
      "middle.py": "from base import Base, greet as hello\nclass Middle(Base): pass\nhello()\n",
      "leaf.py": "import middle\nclass Leaf(middle.Middle):\n    def work(self): pass\nLeaf().work()\n",
      "named.py": "def show(label): pass\ndef outer(title):\n    show(label=title)\n",
      "bin/tool": "#!/usr/bin/env python3\nfrom named import show, \\\n    outer\n",
      "job.py": "from threading import Thread\nclass Job(Thread):\n    def run(self): pass\n",
      "inner/src/far/__init__.py": "def distant(): pass\n",
      "inner/tests/test_far.py": "from far import distant\n",
    },
    { python },
  );
  expect(await agent.text("call_hierarchy", { symbol: "greet" })).toMatch(/^1 call to greet\nmiddle\.py:3:1/);
  expect(possibleIn(await uses("distant"))).toEqual(["inner/tests/test_far.py:1"]);
  expect(await uses("Base.work")).toEqual(["base.py", "leaf.py", "leaf.py"]);
  expect(possibleIn(await uses("outer"))).toEqual(["bin/tool:3"]);
  expect(await agent.text("rename_symbol", { symbol: "Base.work", new_name: "toil" })).toMatch(/^Renamed/);
  expect(await uses("Leaf.toil")).toEqual(expect.arrayContaining(["leaf.py"]));
  expect(await agent.text("rename_symbol", { symbol: "label", new_name: "title" })).toContain("show(title=title)");
  expect(await uses("work")).toEqual(["base.py"]);
  expect(await agent.text("rename_symbol", { symbol: "Job.run", new_name: "go" })).toMatch(
    /^Error \[outside_project\]/,
  );
});
