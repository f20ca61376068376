import type { SyntaxPath } from "../parser/path.ts";
import type { Role, Spelling } from "../parser/spelling.ts";
import { bySlot, type Grammar, type Syntax, standAlike, words } from "./syntax.ts";

const CONDITIONAL = "cfg";
const OWN_PATH = /(\bcrate|\bself|\bsuper)(::\w+)*::$/;
const STRUCT_CHARACTERS = 1000;
const BRACES = /\{[^{}]*\}/;
const DOC_LINE = /^\s*\/\/[/!]/;

/** Whether the item at a level, or one around it, has a `#[cfg]`. */
function isConditional(path: SyntaxPath): boolean {
  return path.nodes.some((node) => {
    for (
      let each = node.previousNamedSibling;
      each && /^attribute_item$|comment$/.test(each.type);
      each = each.previousNamedSibling
    )
      if (/^#\[cfg\((?!test\))/.test(each.text)) return true;
    return false;
  });
}

/** `cargo test` compiles what stands between fences in a doc comment. */
function inText(path: SyntaxPath, role: Role): Partial<Spelling> | undefined {
  if (role !== "comment") {
    const isInAttribute = path.levelOf(["attribute_item"]) >= 0 && /^[\w:]+$/.test(path.token.text);
    return isInAttribute && /(with|default|_if|getter|path|function)\s*=\s*"[\w:]*$/.test(path.before)
      ? { role: "string" }
      : undefined;
  }
  const { source } = path;
  const position = source.document.positionAt(path.offset);
  const fences: string[] = [];
  for (let line = position.line; line >= 0 && DOC_LINE.test(source.line(line)); line--) {
    const fence = /```(.*)/.exec(source.line(line))?.[1];
    if (fence !== undefined) fences.push(fence);
  }
  const code = source.before(position).replace(DOC_LINE, "");
  const isExample =
    fences.length % 2 === 1 && /^[\s,]*((rust|no_run|should_panic|edition\d+)[\s,]*)*$/.test(fences[0] as string);
  if (!isExample || code.includes("//") || code.split('"').length % 2 === 0) return undefined;
  const accessor = /(\.|::)$/.exec(code)?.[0];
  const inCode = { isTemplate: true, isCall: /^(::<.*>)?\(/.test(path.after) };
  if (accessor) return { ...inCode, role: accessor === "." ? "member" : "qualified" };
  const receiver = structAround(path);
  if (/^:[^:]/.test(path.after)) return receiver ? { ...inCode, role: "key", receiver } : undefined;
  const isShorthand = receiver && /[{,](\s*\/\/[/!])?$/.test(path.before) && /^[,}]/.test(path.after);
  return isShorthand ? { ...inCode, role: "shorthand", receiver } : { ...inCode, role: "name" };
}

/** The struct in whose braces a place in a doc test stands. */
function structAround({ source: { text }, offset }: SyntaxPath): string | undefined {
  let before = text.slice(Math.max(0, offset - STRUCT_CHARACTERS), offset);
  while (BRACES.test(before)) before = before.replace(BRACES, "");
  return /\b([A-Z]\w*) \{[^{}`]*$/.exec(before)?.[1];
}

const grammar: Grammar = {
  wasm: () => "rust",
  declarations: bySlot({
    function: "function_item.name function_signature_item.name",
    struct: "struct_item.name union_item.name",
    enum: "enum_item.name",
    member: "enum_variant.name",
    interface: "trait_item.name",
    type: "type_item.name associated_type.name",
    field: "field_declaration.name",
    constant: "const_item.name static_item.name",
    variable: "let_declaration.pattern for_expression.pattern",
    module: "mod_item.name",
    macro: "macro_definition.name",
    parameter: "parameter.pattern closure_parameters.",
  }),
  roles: bySlot<Role>({
    key: "field_initializer.field",
    shorthand: "shorthand_field_initializer.",
  }),
  accessors: { ".": "member", "::": "qualified" },
  imports: ["use_declaration"],
  functions: words("function_item function_signature_item closure_expression"),
  types: words("impl_item trait_item struct_item union_item enum_item"),
  containerOf: (node) =>
    node.type === "impl_item" ? /(\w+)\s*(<.*)?$/s.exec(node.childForFieldName("type")?.text ?? "")?.[1] : undefined,
  inCode(path, role, declares) {
    if (declares) return isConditional(path) ? { declares: { ...declares, marks: [CONDITIONAL] } } : undefined;
    if (path.slot() === "field_pattern.name")
      return { role: path.types[0] === "shorthand_field_identifier" ? "pattern" : "key" };
    const isTemplate = path.levelOf(["macro_definition"]) >= 0;
    if (path.types[1] === "token_tree" && role === "name" && /^:[^:]/.test(path.after))
      return { role: "unparsed", isTemplate };
    // Such a path cannot lead into a library, so it is as good as a bare name.
    const start = path.source.text.slice(path.nearest(["use_declaration"])?.startIndex ?? path.offset, path.offset);
    const isOwn = OWN_PATH.test(path.before) || /^(pub\S* )?use (crate|self|super)::/.test(start);
    return { isTemplate, isInProject: isOwn };
  },
  inText,
};

export const rust: Syntax = {
  id: "rust",
  title: "Rust",
  extensions: [".rs"],
  grammar,
  name: /^(r#)?[^#@?!']+$/,
  areTwins: (a, b) =>
    a.file === b.file && standAlike(a, b) && [a, b].every(({ declares }) => declares.marks?.includes(CONDITIONAL)),
  overrides: "implementations",
  hasBareMembers: () => true,
  fitsMember({ role, isCall }, kind) {
    if (kind === "field") return !isCall && role !== "name" && role !== "qualified" && role !== "import";
    // Only a variant can be imported.
    return role === "qualified" || (kind === "member" ? role !== "member" : role === "member" && isCall === true);
  },
  seesGlobal: () => true,
};
