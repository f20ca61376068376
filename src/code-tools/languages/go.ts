import { basename, dirname } from "node:path";
import type { Node } from "web-tree-sitter";
import type { SyntaxPath } from "../parser/path.ts";
import { bySlot, type Grammar, PLAIN_NAME, type Syntax, standAlike, words } from "./syntax.ts";

function receiverOf(method: Node | undefined): string {
  const type = method?.childForFieldName("receiver")?.namedChild(0)?.childForFieldName("type");
  return /\w+/.exec(type?.text ?? "")?.[0] ?? "";
}

const isShortDeclaration = (path: SyntaxPath): boolean =>
  words("short_var_declaration.left range_clause.left type_switch_statement.alias").includes(path.slot(1));

const grammar: Grammar = {
  wasm: () => "go",
  declarations: bySlot({
    function: "function_declaration.name",
    method: "method_elem.name",
    type: "type_spec.name type_alias.name",
    field: "field_declaration.name",
    variable: "var_spec.name",
    constant: "const_spec.name",
    parameter: "parameter_declaration.name variadic_parameter_declaration.name type_parameter_declaration.name",
  }),
  accessors: { ".": "qualified" },
  imports: [],
  functions: words("function_declaration method_declaration func_literal function_type method_elem"),
  types: ["struct_type", "interface_type"],
  declared(path) {
    if (path.slot() === "method_declaration.name")
      return { kind: "method", level: 1, reach: "member", containers: [receiverOf(path.nodes[1])] };
    return isShortDeclaration(path) ? { kind: "variable", level: 2 } : undefined;
  },
  inCode(path) {
    // A package has names of its own.
    if (path.types[1] === "package_clause") return { role: "prose" };
    // A field's name, or in a map a value.
    return path.slot(1) === "keyed_element.key" ? { role: "unparsed" } : undefined;
  },
  // Templates and reflection reach exported members by name.
  inText: (path, role) =>
    role !== "comment" && /\{\{[^{}]*\.$|ByName\("$/.test(path.before) && /^\p{Lu}/u.test(path.name)
      ? { role: "string" }
      : undefined,
};

const arePackageMates = (a: string, b: string): boolean => dirname(a) === dirname(b);

export const go: Syntax = {
  id: "go",
  title: "Go",
  extensions: [".go"],
  usedInTemplates: [".tmpl", ".gotmpl", ".gohtml", ".templ", ".s"],
  grammar,
  name: PLAIN_NAME,
  // One package can declare a name twice only for different platforms or tags.
  areTwins: (a, b) => a.file !== b.file && arePackageMates(a.file, b.file) && standAlike(a, b),
  overrides: "implementations",
  isStructural: true,
  seesGlobal: (file, declaration) => arePackageMates(file, declaration.file),
  importNames: (file, text) => [basename(dirname(file)), /^package (\w+)/m.exec(text)?.[1] ?? ""].filter(Boolean),
  foldersArePackages: true,
  maxDependents: 2000,
};
