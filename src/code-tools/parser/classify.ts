import type { Node } from "web-tree-sitter";
import type { Grammar } from "../languages/syntax.ts";
import type { SyntaxPath } from "./path.ts";
import type { Declared, Role, Spelling } from "./spelling.ts";

const COMMENT = /comment$/;
const TEXT = /string|^(jsx_text|regex_pattern|char(acter)?_literal|character|raw_string_content|hash_bang_line)$/;
const CALL = /^(\?\.)?(<[^;()]*>|::<[^;()]*>)?\(/;
const VALUE_KINDS = ["variable", "constant"];

/** What the name at the end of `path` is. */
export function classify(path: SyntaxPath, grammar: Grammar): Omit<Spelling, "file" | "range"> {
  const general = generalRole(path, grammar);
  const receiver = /(\w+)::$/.exec(path.before)?.[1];
  if (general === "comment" || general === "prose" || general === "literal")
    return { role: general, receiver, ...grammar.inText?.(path, general) };
  const declared = grammar.declared?.(path) ?? declaredByTable(path, grammar);
  const declares = declared ? complete(path, grammar, declared) : undefined;
  return {
    role: general,
    declares,
    receiver,
    isCall: !declares && CALL.test(path.after),
    ...grammar.inCode?.(path, general, declares),
  };
}

function generalRole(path: SyntaxPath, grammar: Grammar): Role {
  const { types, token, name } = path;
  if (types.slice(0, 3).some((type) => COMMENT.test(type))) return "comment";
  // A keyword, as in `value is string`. In a macro or after an error, the parser may only take it for one.
  if (!token.isNamed && !/^(ERROR|token_\w+)$|identifier$/.test(types[1] ?? "")) return "prose";
  const isImport = path.levelOf(grammar.imports) >= 0;
  if (TEXT.test(types[0] as string)) {
    const isWhole =
      token.endIndex - token.startIndex === name.length && /["'`]$/.test(path.before) && /^["'`]/.test(path.after);
    return isWhole && !isImport ? "literal" : "prose";
  }
  if (isImport) return "import";
  const role = grammar.roles?.[path.slot()] ?? grammar.roles?.[types[0] as string];
  if (role) return role;
  // A comment may stand between a dot and the name, so the parser's tokens come first.
  const operator =
    token.endIndex - token.startIndex === name.length
      ? previousToken(token)
      : /(\.\.|\.|->|::)$/.exec(path.before)?.[0];
  return grammar.accessors[operator ?? ""] ?? "name";
}

function previousToken(token: Node): string | undefined {
  let previous = token.previousSibling ?? token.parent?.previousSibling;
  while (previous?.isExtra) previous = previous.previousSibling;
  return previous?.childCount ? undefined : previous?.text;
}

/** What a grammar's record finds by itself. The rest of a `Declared` follows from where it stands. */
export interface DeclaredAt extends Partial<Omit<Declared, "kind" | "extent" | "scope">> {
  readonly kind: string;
  /** The level of the declaration's own node. */
  readonly level: number;
}

function declaredByTable(path: SyntaxPath, { declarations }: Grammar): DeclaredAt | undefined {
  const kind = declarations[path.slot()];
  return kind ? { kind, level: 1 } : undefined;
}

function complete(path: SyntaxPath, grammar: Grammar, { level, kind, ...known }: DeclaredAt): Declared {
  // A lone parameter hangs directly on its function.
  const from = kind === "parameter" ? 1 : level + 1;
  const [inFunction, inType] = [path.levelOf(grammar.functions, from), path.levelOf(grammar.types, from)];
  const isMember = inType >= 0 && (inFunction < 0 || inType < inFunction);
  const reach =
    known.reach ?? (kind === "parameter" ? kind : isMember ? "member" : inFunction >= 0 ? "local" : "global");
  const outer = path.nodes.slice(level + 1).flatMap((node) => containerName(node, grammar) ?? []);
  const scope =
    reach === "local" || reach === "parameter" ? path.nodes[inFunction < 0 ? level + 1 : inFunction] : undefined;
  const memberKind = kind === "function" ? "method" : VALUE_KINDS.includes(kind) ? "field" : kind;
  return {
    ...known,
    kind: reach === "member" ? memberKind : kind,
    reach,
    containers: known.containers ?? outer.reverse(),
    extent: path.rangeOf(path.nodes[level] as Node),
    scope: scope && path.rangeOf(scope),
  };
}

function containerName(node: Node, grammar: Grammar): string | undefined {
  return (
    grammar.containerOf?.(node) ??
    (grammar.declarations[`${node.type}.name`] ? node.childForFieldName("name")?.text : undefined)
  );
}
