import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sureAndPossible } from "../support/accounting.ts";
import { CODE_PROJECTS } from "../support/code-projects.ts";
import { sandboxWithServers, trust } from "./code-tools.ts";

async function open(files, options) {
  const box = sandboxWithServers(options);
  const root = box.repository("shop", typeof files === "function" ? files(box.path("shop")) : files);
  await trust(box, root);
  const agent = await box.agent({ cwd: root });
  return {
    agent,
    read: (file) => readFileSync(join(root, file), "utf8"),
    rename: (symbol, more) => agent.text("rename_symbol", { symbol, new_name: "fresh", ...more }),
    possible: async (symbol) => sureAndPossible(await agent.text("find_references", { symbol })).possible,
    async runs(command, ...args) {
      const { code, stdout, stderr } = await box.run(command, args, { cwd: root });
      expect(code, stdout + stderr).toBe(0);
    },
  };
}

test.for(["pyright", "basedpyright"])("%s: what may reach a member unseen is possible", async (python) => {
  const { possible } = await open(
    {
      "main.py": [
        "from dataclasses import dataclass, replace",
        "@dataclass",
        "class Seat:",
        "    row: int",
        "    def label(self): pass",
        "    def visit_name(self): pass",
        "replace(Seat(1), row=2)",
        "def show(seat): return ''.join(seat.label())",
        "def visit(seat, kind): getattr(seat, f'visit_{kind}')()",
      ].join("\n"),
    },
    { python },
  );
  expect(await possible("Seat.row")).toEqual(["main.py:7"]);
  expect(await possible("Seat.label")).toEqual(["main.py:8"]);
  expect(await possible("Seat.visit_name")).toEqual(["main.py:9"]);
});

test("Python: slots, placeholders and the parameters of overrides are renamed along", async () => {
  const { rename, runs, read } = await open({
    "main.py": [
      "digit = '[0-9]'",
      "number = '{digit}+'.format(**globals())",
      "class Base:",
      "    __slots__ = ('size',)",
      "    def __init__(self): self.size = 1",
      "    def send(self, data): pass",
      "class One(Base):",
      "    def send(self, data): return data",
      "class Two(Base):",
      "    def send(self, data): return data",
      "for each in (One(), Two()): each.send(data=1)",
    ].join("\n"),
  });
  for (const [symbol, line] of Object.entries({ digit: 1, size: 5, data: 8 })) {
    expect(await rename(symbol, { file: "main.py", line, new_name: `${symbol}2` })).toMatch(/^Renamed/);
    expect(read("main.py")).not.toMatch(new RegExp(`\\b${symbol}\\b`));
  }
  await runs("python3", "-B", "main.py");
});

test("Python: an alias in a function stays in it, and a deleted module's users have new errors", async () => {
  const { agent, possible, runs } = await open({
    "pkg/__init__.py": "",
    "pkg/keys.py": "def press(): pass\n",
    "pkg/use.py": "def run():\n    from .keys import press as f\n    f()\nletter = 'f'\n",
  });
  expect(await possible("press")).toEqual([]);
  await runs("rm", "pkg/keys.py");
  expect(await agent.text("diagnostics")).toMatch(/^1 error .*\npkg\/use\.py:2:/);
});

test("Go: an interface's method is renamed from its implementation, and a function with its twin", async () => {
  const { rename, runs, read } = await open({
    ...CODE_PROJECTS.go.files,
    "os_linux.go": "package main\n\nfunc system() int { return 1 }\n",
    "os_windows.go": "package main\n\nfunc system() int { return 2 }\n",
    "use.go": "package main\n\nvar _ Shape = &Square{}\nvar _ = system()\n",
  });
  expect(await rename("Square.area")).toMatch(/^Renamed/);
  expect(await rename("system", { new_name: "platform" })).toMatch(/^Renamed/);
  expect(read("os_windows.go")).toContain("func platform()");
  await runs("go", "vet", "./...");
});

test("Rust: macros and doc tests follow a field, and a method or a binding of its name does not", async () => {
  const source = (field) => `/// \`\`\`
/// let seat = shop::Seat { ${field}: 1 };
/// assert_eq!(seat.${field}, seat.row());
/// \`\`\`
pub struct Seat {
    pub ${field}: u8,
}
macro_rules! read {
    ($seat:expr) => {
        $seat.${field}
    };
}
impl Seat {
    pub fn row(&self) -> u8 {
        let Seat { ${field === "row" ? "" : `${field}: `}ref row } = *self;
        match Some(read!(self) + row) {
            Some(row) => row,
            None => 0,
        }
    }
}
`;
  const { rename, read } = await open({
    ".gitignore": "target\n",
    "Cargo.toml": CODE_PROJECTS.rust.files["Cargo.toml"],
    "src/lib.rs": source("row"),
  });
  expect(await rename("row", { file: "src/lib.rs", line: 6 })).toMatch(/^Renamed/);
  expect(read("src/lib.rs")).toBe(source("fresh"));
});

test("C: the compiler says which names in macros belong to a field", async () => {
  const source = (field) => `struct Token { int ${field}; };
struct Node { int kind; };
#define OF_TOKEN(t) ((t)->${field})
#define OF_NODE(n) ((n)->kind)
#define NEXT (kind + 1)
int sum(struct Token *t, struct Node *n, int kind) { return OF_TOKEN(t) + OF_NODE(n) + NEXT; }
`;
  const { rename, read } = await open((root) => ({
    "compile_commands.json": JSON.stringify([{ directory: root, file: "a.c", arguments: ["cc", "-c", "a.c"] }]),
    "a.c": source("kind"),
  }));
  expect(await rename("kind", { file: "a.c", line: 1 })).toMatch(/^Renamed/);
  expect(read("a.c")).toBe(source("fresh"));
});

test("C: what is declared in code that is switched off is renamed with its twin", async () => {
  const source = (name, parameter) => `#ifdef _MSC_VER
static int CDECL ${name}(int ${parameter}) { return ${parameter} * 2; }
#else
static int ${name}(int size) { return size + size; }
#endif
int four(void) { return ${name}(2); }
`;
  const { rename, read } = await open({ "compile_flags.txt": "-std=c11\n", "a.c": source("twice", "size") });
  expect(await rename("size", { file: "a.c", line: 2, new_name: "count" })).toMatch(/^Renamed/);
  expect(await rename("twice", { file: "a.c", line: 2 })).toMatch(/^Renamed/);
  expect(read("a.c")).toBe(source("fresh", "count"));
});

test("Java: an overload between two uses and a library's namesake keep their name, and a library's override is refused", async () => {
  const source = (name) => `package shop;

public class Printer {
  void all() { ${name}(1); print(); }
  void print() { System.out.print(1); }
  void ${name}(int width) {}
  public String toString() { return ""; }
}
`;
  const file = "src/shop/Printer.java";
  const { rename, read } = await open({ ...CODE_PROJECTS.java.files, [file]: source("print") });
  expect(await rename("print", { file, line: 6 })).toMatch(/^Renamed/);
  expect(await rename("Printer.toString", { new_name: "text" })).toMatch(/^Error \[outside_project\]/);
  expect(read(file)).toBe(source("fresh"));
});
