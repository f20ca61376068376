// One small project per language. Each has a function `greet` that is used in two other files, once behind an
// emoji, beside a comment and a string that only spell it, and an interface `Shape` with one implementation.
//   uses:    the files of its references, one entry for each
//   added:   a further file, how many references it has, and what else must change to build it
//   broken:  a file to overwrite, whose error is on the line that says PLANTED
//   messy:   a file to overwrite, and a line that it has once it is formatted
//   fixable: a file to overwrite, whose line that says MEND has an action that makes it match `result`
//   compile: a command that fails if the project does not build

const typescript = {
  files: {
    "tsconfig.json": `{ "compilerOptions": { "strict": true, "noEmit": true, "module": "preserve", "types": [] } }\n`,
    "src/greet.ts": "/** Says hello. */\nexport function greet(name: string): string {\n  return 'hello ' + name;\n}\n",
    "src/main.ts": `import { greet } from "./greet";\n\n// greet is only spelt here\nexport function run(): string {\n  return "😀😀 greet" + greet("a");\n}\n`,
    "src/other.ts": `import { greet } from "./greet";\n\nexport const other = (): string => greet("b");\n`,
    "src/shape.ts":
      "export interface Shape {\n  area(): number;\n}\n\nexport class Square implements Shape {\n  area(): number {\n    return 1;\n  }\n}\n",
  },
  definition: "src/greet.ts",
  uses: ["src/greet.ts", "src/main.ts", "src/main.ts", "src/other.ts", "src/other.ts"],
  added: {
    file: "src/deep/extra.ts",
    text: `import { greet } from "../greet";\n\nexport const extra = greet("c");\n`,
    uses: 2,
  },
  broken: ["src/other.ts", `import { greet } from "./greet";\n\nexport const other: number = greet("b"); // PLANTED\n`],
  messy: ["src/other.ts", "export const   other=1;\n", "export const other = 1;"],
  fixable: ["src/other.ts", `export const other = greet("b"); // MEND\n`, /import/i, /import \{ greet \} from/],
  compile: ["tsc", "-p", "."],
};

const python = {
  files: {
    "pyrightconfig.json": `{ "typeCheckingMode": "standard" }\n`,
    "greeting.py": `def greet(name: str) -> str:\n    """Says hello."""\n    return "hello " + name\n`,
    "main.py": `from greeting import greet\n\n\n# greet is only spelt here\ndef run() -> str:\n    return "😀😀 greet" + greet("a")\n`,
    "other.py": `import greeting\n\n\ndef other() -> str:\n    return greeting.greet("b")\n`,
    "shape.py":
      "class Shape:\n    def area(self) -> int:\n        return 0\n\n\nclass Square(Shape):\n    def area(self) -> int:\n        return 1\n",
  },
  definition: "greeting.py",
  uses: ["greeting.py", "main.py", "main.py", "other.py"],
  added: { file: "deep/extra.py", text: `from greeting import greet\n\nextra = greet("c")\n`, uses: 2 },
  broken: ["other.py", `import greeting\n\nother: int = greeting.greet("b")  # PLANTED\n`],
  compile: ["python3", "-B", "-c", "import main, other; main.run(); other.other()"],
};

const go = {
  files: {
    "go.mod": "module example.invalid/shop\n\ngo 1.22\n",
    "greeting.go": `package main\n\n// Says hello.\nfunc greet(name string) string {\n\treturn "hello " + name\n}\n`,
    "main.go": `package main\n\nfunc run() string {\n\t// greet is only spelt here\n\treturn "😀😀 greet" + greet("a")\n}\n\nfunc main() { println(run(), other()) }\n`,
    "other.go": `package main\n\nfunc other() string { return greet("b") }\n`,
    "shape.go":
      "package main\n\ntype Shape interface {\n\tarea() int\n}\n\ntype Square struct{}\n\nfunc (s *Square) area() int { return 1 }\n",
  },
  definition: "greeting.go",
  uses: ["greeting.go", "main.go", "other.go"],
  added: { file: "extra.go", text: `package main\n\nvar Extra = greet("c")\n`, uses: 1 },
  broken: ["other.go", `package main\n\nfunc other() int { return greet("b") } // PLANTED\n`],
  messy: ["other.go", `package main\n\nfunc   other( ) string { return "" }\n`, `func other() string { return "" }`],
  fixable: [
    "other.go",
    `package main\n\nfunc other() string { return fmt.Sprint(1) } // MEND\n`,
    /Add import/,
    /import "fmt"/,
  ],
  compile: ["go", "vet", "./..."],
};

const rustRoot = `mod greeting;\nmod other;\npub mod shape;\n\nuse greeting::greet;\n\n// greet is only spelt here\npub fn run() -> String {\n    String::from("😀😀 greet") + &greet("a") + &other::other()\n}\n`;

const rust = {
  files: {
    ".gitignore": "target\n",
    "Cargo.toml": `[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n`,
    "src/greeting.rs": `/// Says hello.\npub fn greet(name: &str) -> String {\n    String::from("hello ") + name\n}\n`,
    "src/lib.rs": rustRoot,
    "src/other.rs": `pub fn other() -> String {\n    crate::greeting::greet("b")\n}\n`,
    "src/shape.rs":
      "pub trait Shape {\n    fn area(&self) -> i32;\n}\n\npub struct Square;\n\nimpl Shape for Square {\n    fn area(&self) -> i32 {\n        1\n    }\n}\n",
  },
  definition: "src/greeting.rs",
  uses: ["src/greeting.rs", "src/lib.rs", "src/lib.rs", "src/other.rs"],
  added: {
    file: "src/extra.rs",
    text: `pub fn extra() -> String {\n    crate::greeting::greet("c")\n}\n`,
    uses: 1,
    with: { "src/lib.rs": `${rustRoot}pub mod extra;\n` },
  },
  // A borrow error, which rust-analyzer itself does not report.
  broken: [
    "src/other.rs",
    `pub fn other() -> String {\n    let a = crate::greeting::greet("b");\n    drop(a);\n    a // PLANTED\n}\n`,
  ],
  fixable: [
    "src/other.rs",
    `pub fn other() -> String {\n    greet("b") // MEND\n}\n`,
    /^Import/,
    /use crate::.*greet;/,
  ],
  compile: ["cargo", "check", "--offline", "--quiet"],
};

const cppSources = ["greeting.cpp", "main.cpp", "other.cpp", "shape.cpp"];

const cpp = {
  files: (root) => ({
    "compile_commands.json": JSON.stringify(
      cppSources.map((file) => ({ directory: root, file, arguments: ["c++", "-c", file] })),
    ),
    "greeting.h": "#pragma once\n\n/// Says hello.\nint greet(const char *name);\n",
    "greeting.cpp": `#include "greeting.h"\n\nint greet(const char *name) {\n  return name[0];\n}\n`,
    "main.cpp": `#include "greeting.h"\n\n// greet is only spelt here\nint run() {\n  return "😀😀 greet"[0] + greet("a");\n}\n\nint main() { return run(); }\n`,
    "other.cpp": `#include "greeting.h"\n\nint other() { return greet("b"); }\n`,
    "shape.cpp":
      "struct Shape {\n  virtual int area() = 0;\n};\n\nstruct Square : Shape {\n  int area() override { return 1; }\n};\n",
  }),
  definition: "greeting.cpp",
  uses: ["greeting.cpp", "greeting.h", "main.cpp", "other.cpp"],
  added: { file: "extra.cpp", text: `#include "greeting.h"\n\nint extra() { return greet("c"); }\n`, uses: 1 },
  broken: ["other.cpp", `#include "greeting.h"\n\nint other() { return greet(1, 2); } // PLANTED\n`],
  messy: ["other.cpp", "int   other( ) {return 1;}\n", "int other() { return 1; }"],
  fixable: ["other.cpp", "int other() { return 1 } // MEND\n", /insert ';'/, /return 1;/],
  compile: ["g++", "-o", "/dev/null", ...cppSources],
};

const javaClass = (name, body) => `package shop;\n\npublic class ${name} {\n${body}\n}\n`;

const java = {
  files: {
    ".gitignore": "bin\n",
    ".project":
      "<projectDescription><name>shop</name><buildSpec><buildCommand><name>org.eclipse.jdt.core.javabuilder</name></buildCommand></buildSpec><natures><nature>org.eclipse.jdt.core.javanature</nature></natures></projectDescription>\n",
    ".classpath": `<classpath><classpathentry kind="src" path="src"/><classpathentry kind="con" path="org.eclipse.jdt.launching.JRE_CONTAINER"/><classpathentry kind="output" path="bin"/></classpath>\n`,
    "src/shop/Greeting.java": javaClass(
      "Greeting",
      `  /** Says hello. */\n  static String greet(String name) {\n    return "hello " + name;\n  }`,
    ),
    "src/shop/Main.java": javaClass(
      "Main",
      `  // greet is only spelt here\n  static String run() {\n    return "😀😀 greet" + Greeting.greet("a") + new Other();\n  }`,
    ),
    "src/shop/Other.java": javaClass("Other", `  String other = Greeting.greet("b");`),
    "src/shop/Shape.java":
      "package shop;\n\ninterface Shape {\n  int area();\n}\n\nclass Square implements Shape {\n  public int area() {\n    return 1;\n  }\n}\n",
  },
  definition: "src/shop/Greeting.java",
  uses: ["src/shop/Greeting.java", "src/shop/Main.java", "src/shop/Other.java"],
  added: { file: "src/shop/Extra.java", text: javaClass("Extra", `  String extra = Greeting.greet("c");`), uses: 1 },
  broken: ["src/shop/Other.java", javaClass("Other", `  int other = Greeting.greet("b"); // PLANTED`)],
  messy: ["src/shop/Other.java", javaClass("Other", "  int   other=1;"), "int other = 1;"],
  fixable: [
    "src/shop/Other.java",
    javaClass("Other", "  ArrayList<String> other; // MEND"),
    /^Import 'ArrayList'/,
    /import java\.util\.ArrayList;/,
  ],
  compile: ["javac", "-encoding", "UTF-8", "-d", "bin/javac", "-sourcepath", "src", "src/shop/Main.java"],
};

export const CODE_PROJECTS = { typescript, python, go, rust, cpp, java };
