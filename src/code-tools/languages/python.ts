import { basename, dirname } from "node:path";
import { isInside } from "../../common/paths.ts";
import type { DeclaredAt } from "../parser/classify.ts";
import type { SyntaxPath } from "../parser/path.ts";
import type { Role, Spelling } from "../parser/spelling.ts";
import {
  bySlot,
  type Declaring,
  type Grammar,
  looksLikeCode,
  PLAIN_NAME,
  type Syntax,
  standAlike,
  stemsOf,
  words,
} from "./syntax.ts";

const UNPACKING = words("pattern_list tuple_pattern list_pattern list_splat_pattern dictionary_splat_pattern");
const BINDERS = words("assignment.left for_statement.left for_in_clause.left named_expression.name as_pattern_target.");
const PARAMETERS = words(
  "parameters. lambda_parameters. typed_parameter. default_parameter.name typed_default_parameter.name",
);
const READS_SCOPE = /\b(globals|locals|vars)\(\)/;
const FIXTURE = "fixture";
const TAKES_FIXTURES = "takes fixtures";

const isFixture = (path: SyntaxPath, level: number): boolean =>
  path.types[level + 1] === "decorated_definition" &&
  Boolean(
    path.nodes[level + 1]?.children.some(({ type, text }) => type === "decorator" && /^@[\w.]*fixture\b/.test(text)),
  );

function declared(path: SyntaxPath): DeclaredAt | undefined {
  const slot = path.slot();
  if (slot === "function_definition.name")
    return { kind: "function", level: 1, marks: isFixture(path, 1) ? [FIXTURE] : [] };
  if (slot === "aliased_import.alias" && path.levelOf(["function_definition"]) >= 0)
    return { kind: "variable", level: 1 };
  if (slot === "class_definition.name") {
    const listed = path.nodes[1]?.childForFieldName("superclasses")?.namedChildren ?? [];
    const bases = listed.flatMap((base) => {
      const named = base.type === "subscript" ? base.childForFieldName("value") : base;
      const name = named?.type === "attribute" ? named.childForFieldName("attribute") : named;
      return name?.type === "identifier" ? path.rangeOf(name).start : [];
    });
    return { kind: "class", level: 1, bases };
  }
  let level = slot === "attribute.attribute" ? 1 : 0;
  const isOwnField = level === 1 && ["self", "cls"].includes(path.field(1, "object"));
  if (level === 1 && !isOwnField) return undefined;
  while (UNPACKING.includes(path.types[level + 1] as string)) level++;
  if (PARAMETERS.includes(path.slot(level))) {
    const owner = path.levelOf(["function_definition"]);
    const takesFixtures = path.field(owner, "name").startsWith("test") || isFixture(path, owner);
    return { kind: "parameter", level: 0, marks: takesFixtures ? [TAKES_FIXTURES] : [] };
  }
  if (!BINDERS.includes(path.slot(level))) return undefined;
  const owner = path.field(path.levelOf(["class_definition"]), "name");
  return { kind: "variable", level: level + 1, ...(isOwnField && { reach: "member", containers: [owner] }) };
}

/** Anything can be looked up by name, also by a dotted path, as in `mock.patch("shop.cart.total")`. */
function inText(path: SyntaxPath, role: Role): Partial<Spelling> | undefined {
  const { text } = path.token;
  const isDocstring = path.types[2] === "expression_statement";
  const isPath = role === "prose" && /^[\w.:]+$/.test(text) && !/\.(py|txt|json|html|md|rst|toml|ya?ml)$/.test(text);
  // As in `"{total}".format(**globals())`, where it is as good as a name in code.
  const isPlaceholder = role === "prose" && /(\{|%\()$/.test(path.before) && /^[})!:.[]/.test(path.after);
  if (isPlaceholder && READS_SCOPE.test(path.source.text)) {
    const statement = path.nodes[path.types.findIndex((type) => type.endsWith("_statement"))];
    return READS_SCOPE.test(statement?.text ?? "") ? { role: "name", isTemplate: true } : { role: "unparsed" };
  }
  const isOwnMember =
    /attr(__)?\(self, ["']$/.test(path.before) || path.field(path.levelOf(["assignment"]), "left") === "__slots__";
  if (role === "literal" && isOwnMember)
    return { role: "string", receiver: path.field(path.levelOf(["class_definition"]), "name") };
  const isField = role === "prose" && /\{[\w.]*\.$/.test(path.before);
  const isRun = role === "prose" && looksLikeCode(path) && /(?<![\w.])(eval|exec)\(/.test(path.source.text);
  return !isDocstring && (role === "literal" || isPath || isField || isRun) ? { role: "string" } : undefined;
}

const grammar: Grammar = {
  wasm: () => "python",
  declarations: bySlot({ function: "function_definition.name", class: "class_definition.name" }),
  roles: bySlot<Role>({ key: "keyword_argument.name keyword_pattern." }),
  accessors: { ".": "qualified" },
  imports: ["import_statement", "import_from_statement"],
  functions: ["function_definition", "lambda"],
  types: ["class_definition"],
  declared,
  inCode(path, role) {
    if (role === "key") return { receiver: /\w+$/.exec(path.field(3, "function"))?.[0] };
    const alias = path.slot(1) === "aliased_import.name" && path.nodes[2]?.childForFieldName("alias");
    return alias ? { alias: path.rangeOf(alias) } : undefined;
  },
  inText,
};

/** pytest passes a fixture to the parameters of its name, in its own file or below its conftest.py. */
const isFixtureOf = (fixture: Declaring, { file, declares }: Declaring): boolean =>
  Boolean(
    fixture.declares.marks?.includes(FIXTURE) &&
      declares.marks?.some((mark) => mark === TAKES_FIXTURES || mark === FIXTURE),
  ) &&
  (fixture.file === file || (basename(fixture.file) === "conftest.py" && isInside(file, dirname(fixture.file))));

/** A name that is bound more than once, a module and its stub, and a fixture and its users. */
function areTwins(a: Declaring, b: Declaring): boolean {
  const isOneModule = a.file.replace(/i$/, "") === b.file.replace(/i$/, "");
  return (isOneModule && standAlike(a, b)) || isFixtureOf(a, b) || isFixtureOf(b, a);
}

export const python: Syntax = {
  id: "python",
  title: "Python",
  extensions: [".py", ".pyi"],
  usedFrom: [".pyx", ".ipynb"],
  usedInTemplates: [".pxd", ".pxi"],
  shebang: /^#!.*\b(python[\d.]*|uv)\b/,
  grammar,
  name: PLAIN_NAME,
  keywords: `
    False None True and as assert async await break class continue def del elif else except finally for from global if
    import in is lambda nonlocal not or pass raise return try while with yield`,
  serversAllowClashes: true,
  areTwins,
  overrides: "bases",
  constructors: ["__init__", "__new__"],
  isStructural: true,
  hasUnions: true,
  buildsName: ({ isStart, before, after }, text) =>
    (isStart
      ? /["']$/.test(before) && /^(\{|%s|["']\s*\+)/.test(after)
      : /(\}|%s|\+\s*["'])$/.test(before) && /^["']/.test(after)) && /\b(get|has)attr\b/.test(text),
  hasKeywordArguments: true,
  hasBareMembers: () => true,
  importNames: (file) => stemsOf(file, /^__init__$/),
  // `from . import name` spells no module.
  foldersArePackages: true,
  maxDependents: 300,
};
