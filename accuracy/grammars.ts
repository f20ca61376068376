import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { Language as Compiled, type Node, Parser, Query } from "web-tree-sitter";
import { ROOT } from "../test/support/package.ts";

export type Language = "typescript" | "javascript" | "vue" | "python" | "go" | "rust" | "java" | "c" | "cpp";

export interface Grammar {
  wasm: string;
  /** Captures each declaration's name, under its kind. */
  declarations: string;
  /** Names that the language or a test runner fixes. */
  fixed: RegExp;
  /** For what the query cannot tell from a declaration with a name of its own. */
  skips?: (name: Node) => boolean;
  snakeCase?: boolean;
  /** A required parameter for this list. Absent where no compiler would notice one. */
  parameter?: (list: Node) => string;
  /** Whether a signature is written more than once, as in a prototype. */
  repeatsSignatures?: boolean;
  /** The package or crate of a file, where the compiler skips those that depend on a broken one. */
  unitOf?: (file: string, text: string) => string;
  /** Blanks what the parser should not see, and keeps every position. */
  mask?: (text: string, file: string) => string;
}

const blank = (text: string): string => text.replace(/[^\n]/g, " ");

const SCRIPT = `
  (function_declaration name: (_) @function)
  (method_definition name: [(property_identifier) (private_property_identifier)] @method)
  (class_declaration name: (_) @type)
  (program (_ (variable_declarator name: (identifier) @constant)))
  (export_statement (_ (variable_declarator name: (identifier) @constant)))`;

const typescript: Grammar = {
  wasm: "typescript",
  declarations: `${SCRIPT}
    (method_signature name: (property_identifier) @method)
    (abstract_method_signature name: (property_identifier) @method)
    (abstract_class_declaration name: (_) @type)
    (interface_declaration name: (_) @type)
    (type_alias_declaration name: (_) @type)
    (enum_declaration name: (_) @type)
    (enum_body [(property_identifier) @constant (enum_assignment name: (property_identifier) @constant)])
    (public_field_definition name: [(property_identifier) (private_property_identifier)] @field)
    (property_signature name: (property_identifier) @field)
    (required_parameter pattern: (identifier) @parameter)`,
  fixed: /^constructor$/,
  parameter: () => "added: symbol",
};

/** The node that has a declared function's parameters. C and C++ may wrap the name in a scope or in parentheses. */
export const ownerOf = ({ parent }: Node): Node | null | undefined =>
  /^(qualified_identifier|parenthesized_declarator)$/.test(parent?.type ?? "") ? parent?.parent : parent;

/** It has no return type. Nor has a macro's call outside a function, which looks the same. */
function isConstructor(name: Node): boolean {
  const owner = ownerOf(name);
  const around = owner?.type === "function_declarator" ? owner.parent : undefined;
  return !!around && !around.type.endsWith("declarator") && !around.childForFieldName("type");
}

const c: Grammar = {
  wasm: "cpp",
  declarations: `
    (function_declarator declarator: [(identifier) @function (parenthesized_declarator (identifier) @function)])
    (function_declarator declarator: [(field_identifier) @method (qualified_identifier name: (identifier) @method)])
    (struct_specifier name: (type_identifier) @type body: (_))
    (class_specifier name: (type_identifier) @type body: (_))
    (enum_specifier name: (type_identifier) @type body: (_))
    (type_definition declarator: (type_identifier) @type)
    (field_declaration declarator: [(field_identifier) @field (_ declarator: (field_identifier) @field)])
    (enumerator name: (_) @constant)
    (preproc_def name: (_) @macro)
    (preproc_function_def name: (_) @macro)
    (function_definition (function_declarator (parameter_list
      (parameter_declaration declarator: [(identifier) @parameter (_ declarator: (identifier) @parameter)]))))`,
  // Those with a leading underscore and a capital are the system's, as _GNU_SOURCE is.
  fixed: /^(main|_[A-Z_].*)$/,
  skips: isConstructor,
  parameter: () => "int added",
  repeatsSignatures: true,
  // Export macros derail a parser that does not preprocess.
  mask: (text) =>
    text
      .replace(/^(?!\s*#).*/gm, (line) => line.replace(/\b(LUA\w*_(API|FUNC|DATA)|TINYXML2_LIB|CJSON_CDECL)\b/g, blank))
      .replace(/^CJSON_PUBLIC\((.*?)\)/gm, (_, type) => `${blank("CJSON_PUBLIC(")}${type} `),
};

export const GRAMMARS: Record<Language, Grammar> = {
  typescript,
  javascript: {
    wasm: "javascript",
    declarations: `${SCRIPT}
      (assignment_expression
        left: (member_expression property: (property_identifier) @method) right: (function_expression))
      (assignment_expression left: (member_expression object: (this) property: (property_identifier) @field))
      (program (_ (variable_declarator value: (object (pair key: (property_identifier) @field)))))
      (formal_parameters (identifier) @parameter)`,
    fixed: /^(constructor|exports)$/,
  },
  vue: {
    ...typescript,
    mask: (text, file) =>
      file.endsWith(".vue") ? text.replace(/(^|<\/script>)[\s\S]*?(<script[^>]*>|$)/g, blank) : text,
  },
  python: {
    wasm: "python",
    declarations: `
      (class_definition (block [(function_definition name: (_) @method)
        (decorated_definition (function_definition name: (_) @method))]))
      (function_definition name: (_) @function)
      (class_definition name: (_) @type)
      (module (expression_statement (assignment left: (identifier) @constant)))
      (class_definition (block (expression_statement (assignment left: (identifier) @field))))
      (assignment left: (attribute object: (identifier) @_self attribute: (_) @field) (#eq? @_self "self"))
      (parameters [(identifier) @parameter (typed_parameter . (identifier) @parameter) (_ name: (identifier) @parameter)])`,
    fixed: /^(__\w+__|test_\w*|self|cls|_)$/,
    snakeCase: true,
  },
  go: {
    wasm: "go",
    declarations: `
      (function_declaration name: (_) @function)
      (method_declaration name: (_) @method)
      (method_elem name: (_) @method)
      (type_spec name: (_) @type)
      (field_declaration name: (_) @field)
      (const_spec name: (identifier) @constant)
      (source_file (var_declaration (var_spec name: (identifier) @constant)))
      (parameter_declaration name: (_) @parameter)`,
    fixed: /^(main|init|_|(Test|Benchmark|Example|Fuzz)\w*)$/,
    parameter: (list) => (list.firstNamedChild?.childForFieldName("name") === null ? "chan int" : "added chan int"),
    unitOf: (file, text) => `${dirname(file)} ${/^package (\w+)/m.exec(text)?.[1]}`,
  },
  rust: {
    wasm: "rust",
    declarations: `
      (impl_item (declaration_list (function_item name: (_) @method)))
      (function_signature_item name: (_) @method)
      (function_item name: (_) @function)
      (struct_item name: (_) @type)
      (enum_item name: (_) @type)
      (trait_item name: (_) @type)
      (type_item name: (_) @type)
      (field_declaration name: (_) @field)
      (enum_variant name: (_) @constant)
      (const_item name: (_) @constant)
      (static_item name: (_) @constant)
      (macro_definition name: (_) @macro)
      (parameter pattern: (identifier) @parameter)`,
    fixed: /^(main|_)$/,
    snakeCase: true,
    parameter: () => "_added: ()",
    unitOf: (file) => (file.startsWith("src/") ? "src" : file),
  },
  java: {
    wasm: "java",
    declarations: `
      (method_declaration name: (_) @method)
      (class_declaration name: (_) @type)
      (interface_declaration name: (_) @type)
      (enum_declaration name: (_) @type)
      (field_declaration (variable_declarator name: (_) @field))
      (enum_constant name: (_) @constant)
      (formal_parameter name: (_) @parameter)`,
    fixed: /^(main|serialVersionUID)$/,
    parameter: () => "Thread added",
  },
  c: { ...c, snakeCase: true },
  cpp: c,
};

await Parser.init();
const load = async ({ wasm, declarations }: Grammar) => {
  const path = join(ROOT, "node_modules/@vscode/tree-sitter-wasm/wasm", `tree-sitter-${wasm}.wasm`);
  const compiled = await Compiled.load(readFileSync(path));
  return { parser: new Parser().setLanguage(compiled), query: new Query(compiled, declarations) };
};

export interface Reader {
  query: Query;
  /** The tree lives only while `use` runs. */
  parse<Value>(file: string, text: string, use: (root: Node) => Value): Value;
}

export async function readerOf(language: Language): Promise<Reader> {
  const grammar = GRAMMARS[language];
  const { parser, query } = await load(grammar);
  return {
    query,
    parse(file, text, use) {
      const tree = parser.parse(grammar.mask?.(text, file) ?? text);
      if (!tree) throw new Error(`${file} was not parsed`);
      try {
        return use(tree.rootNode);
      } finally {
        tree.delete();
      }
    },
  };
}
