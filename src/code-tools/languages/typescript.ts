import type { Node } from "web-tree-sitter";
import { escapeRegExp } from "../../common/escape-regexp.ts";
import type { DeclaredAt } from "../parser/classify.ts";
import type { SyntaxPath } from "../parser/path.ts";
import type { Declared, Role, Spelling } from "../parser/spelling.ts";
import { components } from "./components.ts";
import {
  bySlot,
  type Declaring,
  type Grammar,
  looksLikeCode,
  type Syntax,
  standAlike,
  stemsOf,
  words,
} from "./syntax.ts";

const PATTERNS = words(
  "array_pattern object_pattern pair_pattern rest_pattern assignment_pattern object_assignment_pattern",
);
const PARAMETERS = ["required_parameter", "optional_parameter"];
const IN_MEMBER_LIST = words("object object_type interface_body class_body");
/** Calls that take a member's name as a string. */
const REFLECTS = /propert|reflect|hasOwn|spy|stub|mock|replace(Getter|Setter)|\b(pick|omit|pluck)|By$/i;
const BINDS_THIS = words(
  "function_declaration function_expression generator_function generator_function_declaration method_definition public_field_definition",
);
const IS_MODULE = /^\s*(import|export)\b|\bexports\b|\brequire\(/m;
const LINKS_PROTOTYPES = /inherits\(|setPrototypeOf\(|\.prototype = |\b[A-Z]\w*\.(call|apply)\(this\b/;
const INHERITS = "inherits";
const RUNS_TEXT = /\b(Function|eval|runIn\w+Context)\(/;
const STUB = /\.d\.[cm]?ts$/;
const MAX_SIBLINGS = 200;

const isUntyped = (file: string): boolean => /\.[cm]?jsx?$/.test(file);

/** `module.exports` or one of its members, if the node at a level is assigned to it. */
function exportedTo(path: SyntaxPath, level: number): string | undefined {
  const target = path.slot(level) === "assignment_expression.right" ? path.field(level + 1, "left") : "";
  return /^(module\.)?exports(\.[\w$]+)?$/.test(target) ? target : undefined;
}

const prototypeOwner = (object: string): string | undefined => /^([\w$]+)\.prototype$/.exec(object)?.[1];

/** What the value at a level is assigned to, or is the value of. */
const holderOf = (path: SyntaxPath, level: number): string =>
  path.field(level + 1, "left") || path.field(level + 1, "name") || path.field(level + 1, "key");

/** For `this.name`: its class, its constructor function, or the owner of the prototype that its function is on. */
function receiverOf(path: SyntaxPath): string | undefined {
  if (path.slot() !== "member_expression.property" || path.field(1, "object") !== "this") return undefined;
  const level = path.levelOf(BINDS_THIS);
  if (path.types[level + 1] === "class_body") return path.field(level + 2, "name") || undefined;
  if (level < 0 || path.types[level] === "method_definition") return undefined;
  const holder = path.types[level] === "function_declaration" ? path.field(level, "name") : holderOf(path, level);
  return /^[A-Z][\w$]*$/.test(holder) ? holder : prototypeOwner(holder.replace(/\.[\w$]+$/, ""));
}

/** Whether it stands at the top of a module, and is not exported there. */
function isPrivate(path: SyntaxPath): boolean {
  const isOpen = path.levelOf(["export_statement", "ambient_declaration", "internal_module"]) >= 0;
  // A template, and all who use a script or a declaration file, see each name in it.
  return !isOpen && /(?<!\.d)\.[cm]?[jt]sx?$/.test(path.file) && IS_MODULE.test(path.source.text);
}

function declared(path: SyntaxPath): DeclaredAt | undefined {
  const slot = path.slot();
  if (PARAMETERS.includes(path.types[1] as string) && slot.endsWith(".pattern")) {
    const isProperty = path.nodes[1]?.children.some((child) => /modifier$|^readonly$/.test(child.type));
    return isProperty
      ? { kind: "property", level: 1, reach: "member", containers: [path.field(5, "name")] }
      : undefined;
  }
  // In `a.run = function run() {}`, only the function's own body knows the second name.
  if (slot === "function_expression.name" && new RegExp(`\\b${escapeRegExp(path.name)}$`).test(holderOf(path, 1)))
    return { kind: "function", level: 0, reach: "local" };
  if (slot === "enum_body.name") return { kind: "member", level: 0 };
  if (slot === "member_expression.property" && path.slot(1) === "assignment_expression.left") {
    const prototype = prototypeOwner(path.field(1, "object"));
    const owner = prototype ?? (isUntyped(path.file) ? receiverOf(path) : undefined);
    const kind = prototype ? "method" : "field";
    if (owner) {
      const marks = LINKS_PROTOTYPES.test(path.source.text) ? [INHERITS] : [];
      return { kind, level: 2, reach: "member", containers: [owner], isUnserved: true, marks };
    }
    return /^(module\.)?exports$/.test(path.field(1, "object"))
      ? { kind: "property", level: 2, reach: "global" }
      : undefined;
  }
  let level = 0;
  while (PATTERNS.includes(path.types[level + 1] as string) && !/\.(key|right)$/.test(path.slot(level))) level++;
  const binder = path.slot(level);
  if (/_parameter\.pattern$/.test(binder)) return { kind: "variable", level: 0, reach: "local" };
  const binds = words("variable_declarator.name for_in_statement.left catch_clause.parameter").includes(binder);
  return binds && (level > 0 || binder !== "variable_declarator.name") ? { kind: "variable", level: 0 } : undefined;
}

function siblingsOf(path: SyntaxPath): string[] | undefined {
  const list = path.nodes[path.levelOf(IN_MEMBER_LIST)];
  if (!list || list.namedChildCount > MAX_SIBLINGS) return undefined;
  const nameOf = (member: Node): string | undefined =>
    member.type === "shorthand_property_identifier"
      ? member.text
      : (member.childForFieldName("key") ?? member.childForFieldName("name"))?.text;
  return list.namedChildren.flatMap((member) => nameOf(member) ?? []).filter((name) => name !== path.name);
}

/** The node that names the symbol from here on. */
function aliasNode(path: SyntaxPath): Node | null | undefined {
  const [slot, parent] = [path.slot(), path.nodes[1]];
  if (/_specifier\.name$/.test(slot)) return parent?.childForFieldName("alias");
  if (slot === "pair_pattern.key" && isModuleValue(path)) return parent?.childForFieldName("value");
  if (slot === "pair.value" && exportedTo(path, 2)) return parent?.childForFieldName("key");
  const target = exportedTo(path, 0);
  if (target)
    return target.endsWith("exports") ? path.token : parent?.childForFieldName("left")?.childForFieldName("property");
  return slot === "export_statement.value" ? path.token : undefined;
}

/** Whether a pattern takes apart what may be a module, at the top of the file or straight from an import. */
function isModuleValue(path: SyntaxPath): boolean {
  const value = path.field(path.levelOf(["variable_declarator"]), "value");
  return (
    /^(await import|require)\(/.test(value) || path.levelOf(["statement_block"]) < 0 || path.levelOf(["arguments"]) >= 0
  );
}

function inCode(path: SyntaxPath, role: Role, declares: Declared | undefined): Partial<Spelling> {
  const alias = aliasNode(path);
  const inExports = (role === "shorthand" && exportedTo(path, 1)) || (role === "key" && exportedTo(path, 2));
  const value = path.field(role === "key" ? 1 : 2, role === "key" ? "value" : "right");
  const exported = path.nearest(["export_statement"]);
  const isMethodExport = declares?.kind === "method" && path.types[2] === "object" && exportedTo(path, 2);
  const isOwnName = declares?.reach === "global" && role !== "qualified";
  return {
    ...(isOwnName && { declares: { ...declares, isPrivate: isPrivate(path) } }),
    ...(path.slot() === "export_specifier.alias" && { declares: undefined }),
    ...(isMethodExport && declares && { declares: { ...declares, reach: "global" } }),
    receiver: isUntyped(path.file) ? receiverOf(path) : undefined,
    alias: alias?.childCount === 0 ? path.rangeOf(alias) : undefined,
    siblings: role === "key" || role === "shorthand" || declares?.reach === "member" ? siblingsOf(path) : undefined,
    isExport:
      role === "pattern"
        ? declares?.reach === "global" && exported !== undefined
        : Boolean(inExports || declares?.reach === "global") &&
          (role === "shorthand" || (role !== "name" && value === path.name)),
    isDefaultExport:
      alias === path.token ||
      (declares?.reach === "global" && (Boolean(exportedTo(path, 1)) || exported?.child(1)?.type === "default")),
    isTag: /^jsx_.*element\.name$/.test(path.slot()),
  };
}

function inText(path: SyntaxPath, role: Role): Partial<Spelling> | undefined {
  if (role === "prose" && looksLikeCode(path) && RUNS_TEXT.test(path.source.text)) return { role: "string" };
  if (role !== "literal") return undefined;
  const slot = path.slot(1);
  if (/^pair(_pattern)?\.key$/.test(slot)) return { role: "key", siblings: siblingsOf(path) };
  const isName =
    slot === "subscript_expression.index" ||
    (slot === "binary_expression.left" && path.field(2, "operator") === "in") ||
    REFLECTS.test(path.field(path.types[2] === "array" ? 4 : 3, "function")) ||
    (isUntyped(path.file) &&
      ["array", "arguments"].includes(path.types[2] as string) &&
      !/^(it|test|describe|require)\b/.test(path.field(3, "function")));
  return isName ? { role: "string" } : undefined;
}

const grammar: Grammar = {
  // Only the one without JSX can read a cast in angle brackets.
  wasm: (file) => (/\.(tsx|[cm]?jsx?)$/.test(file) ? "tsx" : "typescript"),
  declarations: bySlot({
    function:
      "function_declaration.name generator_function_declaration.name function_signature.name function_expression.name",
    class: "class_declaration.name abstract_class_declaration.name class.name",
    interface: "interface_declaration.name",
    type: "type_alias_declaration.name type_parameter.name",
    enum: "enum_declaration.name",
    member: "enum_assignment.name",
    namespace: "internal_module.name",
    variable: "variable_declarator.name",
    method: "method_definition.name method_signature.name abstract_method_signature.name",
    property: "property_signature.name public_field_definition.name",
    parameter: "required_parameter.pattern optional_parameter.pattern arrow_function.parameter",
  }),
  roles: bySlot<Role>({
    key: "pair.key pair_pattern.key jsx_attribute.",
    shorthand: "shorthand_property_identifier",
    pattern: "shorthand_property_identifier_pattern",
  }),
  accessors: { ".": "qualified", "?.": "qualified" },
  imports: ["import_statement", "export_clause"],
  functions: words(`function_declaration generator_function_declaration function_expression generator_function
    arrow_function method_definition function_signature method_signature function_type class_static_block`),
  types: [...IN_MEMBER_LIST, "enum_body"],
  declared,
  inCode,
  inText,
};

const moduleOf = (file: string): string => file.replace(/(\.d)?\.[cm]?[jt]sx?$/, "");

/** Overloads, a constant and its type, each assignment of a member, and a module and its declaration file. */
function areTwins(a: Declaring, b: Declaring): boolean {
  if (a.file === b.file)
    return standAlike(a, b) && (a.declares.reach === "global" || [a, b].every(({ declares }) => declares.isUnserved));
  return moduleOf(a.file) === moduleOf(b.file) && (STUB.test(a.file) || STUB.test(b.file)) && standAlike(a, b);
}

/** Prototypes that are linked by hand, and a declaration file that describes JavaScript under names of its own. */
function mayBeTwins(a: Declaring, b: Declaring): boolean {
  const both = [a, b];
  if (both.some(({ declares }) => declares.scope)) return false;
  if (both.some(({ file }) => STUB.test(file))) return both.some(({ file }) => isUntyped(file));
  return (
    both.every(({ declares }) => declares.isUnserved) && both.some(({ declares }) => declares.marks?.includes(INHERITS))
  );
}

export const typescript: Syntax = {
  id: "typescript",
  title: "TypeScript and JavaScript",
  extensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs", ".vue", ".svelte", ".astro"],
  usedInTemplates: [".mdx", ".marko", ".gts", ".gjs", ".ejs", ".pug"],
  shebang: /^#!.*\b(node|nodejs|deno|bun|tsx|ts-node|zx)\b/,
  runsInPages: true,
  components,
  hyphenatesIn: [".vue"],
  commentLine: /^\s*\/\/[^`$]*$/,
  grammar,
  name: /^#?[^#@?!']+$/,
  privatePrefix: "#",
  keywords: `
    await break case catch class const continue debugger default delete do else enum export extends false finally for
    function if implements import in instanceof interface let new null package private protected public return static
    super switch this throw true try typeof var void while with yield`,
  membersMayBeKeywords: true,
  serversAllowClashes: true,
  areTwins,
  mayBeTwins,
  isStructural: true,
  hasUnions: true,
  isUntyped,
  checkDirective: "// @ts-check",
  buildsName: ({ isStart, before, after }) =>
    isStart
      ? /\[\s*["'`]$/.test(before) && /^(\$\{|["']\s*\+)/.test(after)
      : /(\}|\+\s*["'])$/.test(before) && /^["'`]\s*\]/.test(after),
  tombstone: (name) => `${name}?: never; `,
  // An index is imported as `.` or `..` too, and a script or an augmentation is seen everywhere.
  importNames: (file, text) =>
    IS_MODULE.test(text) && !/\bdeclare (global|module)\b/.test(text) && !/\/index\.[^/]*$/.test(file)
      ? stemsOf(file, /^$/)
      : undefined,
  maxDependents: 3000,
};
