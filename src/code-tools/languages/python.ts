import { PLAIN_NAME, type Syntax } from "./syntax.ts";

export const python: Syntax = {
  id: "python",
  title: "Python",
  extensions: [".py", ".pyi"],
  usedFrom: [".pyx", ".ipynb"],
  shebang: /^#!.*\b(python[\d.]*|uv)\b/,
  name: PLAIN_NAME,
  keywords: `
    False None True and as assert async await break class continue def del elif else except finally for from global if
    import in is lambda nonlocal not or pass raise return try while with yield`,
  serversAllowClashes: true,
  imports: /^[ \t]*from (?<module>\S+) import (?:\([^()]*\)|.*)/gm,
  aliasFor: (name, newName) => `${newName} as ${name}`,
  bases: /^(\[[^()]*\])?\s*\([^:]*\)/,
  constructors: ["__init__", "__new__"],
};
