import type { Role } from "../parser/spelling.ts";
import { areTypeAndConstructor, bySlot, type Grammar, PLAIN_NAME, type Syntax, stemsOf, words } from "./syntax.ts";

/** Reflection, and JUnit's sources of arguments. */
const TAKES_A_NAME = /(get(Declared)?(Method|Field)|(Method|Field)Source|new\w*Updater)\([^()]*"$/;

const grammar: Grammar = {
  wasm: () => "java",
  declarations: bySlot({
    class: "class_declaration.name record_declaration.name",
    interface: "interface_declaration.name annotation_type_declaration.name",
    enum: "enum_declaration.name",
    member: "enum_constant.name",
    method: "method_declaration.name annotation_type_element_declaration.name",
    constructor: "constructor_declaration.name compact_constructor_declaration.name",
    variable: "variable_declarator.name enhanced_for_statement.name resource.name",
    parameter: "formal_parameter.name catch_formal_parameter.name lambda_expression.parameters inferred_parameters.",
  }),
  roles: bySlot<Role>({ key: "element_value_pair.key" }),
  accessors: { ".": "qualified", "::": "qualified" },
  imports: ["import_declaration"],
  functions: words(
    "method_declaration constructor_declaration compact_constructor_declaration lambda_expression static_initializer",
  ),
  types: words("class_body interface_body enum_body annotation_type_body"),
  declared: (path) =>
    path.slot() === "formal_parameter.name" && path.types[3] === "record_declaration"
      ? { kind: "field", level: 1, reach: "member" }
      : undefined,
  inCode: (path) => (path.levelOf(["package_declaration"]) >= 0 ? { role: "prose" } : undefined),
  inText: (path, role) => (role === "literal" && TAKES_A_NAME.test(path.before) ? { role: "string" } : undefined),
};

export const java: Syntax = {
  id: "java",
  title: "Java",
  extensions: [".java"],
  usedFrom: [".kt", ".scala", ".groovy"],
  usedInTemplates: [".jsp"],
  grammar,
  name: PLAIN_NAME,
  areTwins: (a, b, name) => a.file === b.file && areTypeAndConstructor(a, b, name),
  overrides: "implementations",
  hasBareMembers: () => true,
  importNames: (file) => stemsOf(file, /^$/),
  maxDependents: 300,
};
