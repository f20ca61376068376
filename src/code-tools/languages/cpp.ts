import { basename } from "node:path";
import type { DeclaredAt } from "../parser/classify.ts";
import type { SyntaxPath } from "../parser/path.ts";
import type { Role, Spelling } from "../parser/spelling.ts";
import {
  areTypeAndConstructor,
  bySlot,
  type Declaring,
  type Grammar,
  PLAIN_NAME,
  type Syntax,
  standAlike,
  words,
} from "./syntax.ts";

const HEADERS = /\.(h|hh|hpp|hxx)$/;
const STATIC = "static";
const TYPE_KINDS = ["struct", "class", "enum", "type"];
const WRAPPERS = /_declarator$|^(destructor_name|qualified_identifier|template_function)$/;
const KINDS: Record<string, string> = {
  declaration: "variable",
  field_declaration: "field",
  function_definition: "function",
  type_definition: "type",
  for_range_loop: "variable",
  parameter_declaration: "parameter",
  optional_parameter_declaration: "parameter",
};
/** A string, a character or a comment. The grammar leaves a macro's body as one token. */
const NOT_CODE = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\*.*?\*\/|\/\/.*/gs;

function declared(path: SyntaxPath): DeclaredAt | false | undefined {
  const slot = path.slot();
  // `struct Node *next` only names the type.
  if (/_specifier\.name$/.test(slot)) return path.nodes[1]?.childForFieldName("body") ? undefined : false;
  if (slot === "preproc_params.") return { kind: "parameter", level: 0 };
  let level = 0;
  while (WRAPPERS.test(path.types[level + 1] as string) && /\.(declarator|name)?$/.test(path.slot(level))) level++;
  const found = KINDS[path.types[level + 1] as string];
  if (!found || !path.slot(level).endsWith(".declarator")) return undefined;
  const wrappers = path.types.slice(1, level + 1);
  const isFunction =
    found !== "type" &&
    found !== "parameter" &&
    wrappers.find((type) => type.endsWith("_declarator")) === "function_declarator";
  const owners = wrappers.flatMap((type, at) =>
    // The parser makes up a `::` after a macro that it does not know, as in `void CDECL run()`.
    type === "qualified_identifier" && !path.nodes[at + 1]?.children.some(({ isMissing }) => isMissing)
      ? path.field(at + 1, "scope").replace(/<.*/s, "")
      : [],
  );
  const isStatic = path.nodes[level + 1]?.children.some(
    ({ type, text }) => type === "storage_class_specifier" && text === STATIC,
  );
  return {
    kind: isFunction ? "function" : found,
    level: level + 1,
    marks: isStatic ? [STATIC] : [],
    ...(owners.length > 0 && { reach: "member", containers: owners.reverse() }),
  };
}

function inCode(path: SyntaxPath): Partial<Spelling> | undefined {
  const { token, types, offset, name } = path;
  if (types[0] === "statement_identifier") return { role: "prose" };
  if (types[0] !== "preproc_arg") return undefined;
  const at = offset - token.startIndex;
  const isText = [...token.text.matchAll(NOT_CODE)].some(
    ({ index, 0: part }) => index <= at && at < index + part.length,
  );
  const isParameter = path.nodes[1]?.childForFieldName("parameters")?.namedChildren.some(({ text }) => text === name);
  if (isText) return { role: "prose" };
  const isPasted = path.before.endsWith("##") || path.after.startsWith("##");
  return isPasted && !isParameter ? { role: "literal" } : { isTemplate: true };
}

const grammar: Grammar = {
  wasm: () => "cpp",
  declarations: bySlot({
    struct: "struct_specifier.name union_specifier.name",
    class: "class_specifier.name",
    enum: "enum_specifier.name",
    constant: "enumerator.name",
    type: "alias_declaration.name",
    namespace: "namespace_definition.name",
    macro: "preproc_def.name preproc_function_def.name",
  }),
  roles: bySlot<Role>({ member: "field_expression.field field_designator. field_initializer." }),
  accessors: { ".": "member", "->": "member", "::": "qualified" },
  imports: ["preproc_include"],
  functions: words("function_definition lambda_expression preproc_function_def"),
  types: ["field_declaration_list"],
  declared(path) {
    const found = declared(path);
    // A macro holds to the end of the file, wherever it is defined.
    return /^preproc_(function_)?def\.name$/.test(path.slot())
      ? { kind: "macro", level: 1, reach: "global", containers: [], isUnserved: true }
      : found;
  },
  inCode,
};

function areTwins(a: Declaring, b: Declaring, name: string): boolean {
  if (areTypeAndConstructor(a, b, name)) return true;
  const [one, other] = [a.declares, b.declares];
  if (one.reach !== "global" || other.reach !== "global") return false;
  // `typedef struct Node {} Node`, and a macro that is defined once for each platform.
  if (TYPE_KINDS.includes(one.kind) && TYPE_KINDS.includes(other.kind))
    return a.file === b.file && (one.kind === "type" || other.kind === "type" || standAlike(a, b));
  if (one.kind === "macro" || other.kind === "macro") return a.file === b.file;
  // C has no overloads, and its linker joins all that is not static.
  const isC = [a, b].some(({ file }) => file.endsWith(".c")) && one.kind === other.kind && one.kind !== "constant";
  return isC && (a.file === b.file || ![one, other].some(({ marks }) => marks?.includes(STATIC)));
}

export const cpp: Syntax = {
  id: "cpp",
  title: "C and C++",
  extensions: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  usedFrom: [".m", ".mm", ".cu", ".inl", ".ipp"],
  usedInTemplates: [".tpp", ".tcc", ".inc", ".def", ".cuh", ".s", ".y", ".l"],
  grammar,
  name: PLAIN_NAME,
  areTwins,
  overrides: "implementations",
  hasBareMembers: (file) => !file.endsWith(".c"),
  seesGlobal: (file, declaration) =>
    file === declaration.file || HEADERS.test(declaration.file) || !declaration.declares.marks?.includes(STATIC),
  importNames: (file) => [basename(file)],
  headers: HEADERS,
  maxDependents: 60,
};
