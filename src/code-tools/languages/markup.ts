export type Framework = "vue" | "svelte" | "astro";

/** A stretch of a component that is code. */
export interface Piece {
  /** A `shorthand` is a name that is both an attribute and its value, as in `{name}` and `bind:name`. */
  readonly role: "frontmatter" | "script" | "code" | "shorthand";
  readonly start: number;
  /** As TypeScript, and as long as the original. */
  readonly text: string;
  /** What must follow it for the next piece to be apart. */
  readonly separator: string;
  /** A script's opening tag. */
  readonly tag?: string;
}

type Pieces<Result = void> = Generator<Piece, Result>;

const FRONTMATTER = /^(\s*(?:<!--[\s\S]*?-->\s*)*---)([\s\S]*?\n[ \t]*)---/;
const VOID_ELEMENT = /^(area|base|br|col|embed|hr|img|input|link|meta|source|track|wbr)$/;
const NOT_CODE_SCRIPT = /\stype=["']?(?!module|[\w/]*(java|type)script)\w/;
const OTHER_TEMPLATE_LANGUAGE = /^<template\b.*\slang=["']?(?!html)\w/s;
const BLOCK_KEYWORD = /\s*(?:[#:@]\w+(?:\s+if\b)?|\/\w+\s*(?=\})|\.\.\.)/y;
const STRING_OR_COMMENT = /"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|\/\/.*|\/\*[\s\S]*?\*\//y;
const REGEX_LITERAL = /\/(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.)*\])+\//y;
const EXPECTS_OPERAND = /(?<=(?:[(,=:[!&|?{;>]|\breturn|\*\/)\s{0,200})/y;

/** Finds the code in a component. It never fails, so it also serves where the framework's parser gives up. */
export const piecesOf = (text: string, framework: Framework): Pieces => new Scanner(text, framework).all();

class Scanner {
  private at = 0;

  constructor(
    private readonly text: string,
    private readonly framework: Framework,
  ) {}

  *all(): Pieces {
    const [whole, fence = "", script = ""] = (this.framework === "astro" && FRONTMATTER.exec(this.text)) || [];
    if (whole) yield { role: "frontmatter", start: fence.length, text: script, separator: ";" };
    this.at = whole?.length ?? 0;
    yield* this.markup(";");
  }

  /** Up to the end, or with the separator of an array, over one element. */
  private *markup(separator: string): Pieces {
    const next = this.framework === "vue" ? /<!--|<\/?[A-Za-z]|\{\{/g : /<!--|<\/?[A-Za-z>]|\{/g;
    for (let depth = 0, found = this.find(next); found; found = this.find(next)) {
      if (found === "<!--") this.until(/-->/g);
      else if (found === "{") yield* this.braces(separator);
      else if (found === "{{") yield* this.expression(this.at + 2, this.until(/\}\}/g).slice(2), separator);
      else depth += yield* this.tag(separator);
      if (separator === "," && depth <= 0) return;
    }
  }

  /** Returns how it changes the depth. */
  private *tag(separator: string): Pieces<number> {
    const start = this.at;
    const isClosing = this.take(/<\/?/y) === "</";
    const name = this.take(/[^\s/>]*/y);
    const isComponent = /^[A-Z]|[-.]|^(component|slot|svelte:(self|component))$/.test(name);
    if (/^[A-Z]|[-.]/.test(name)) yield this.name(this.at - name.length, name, separator);
    while (this.find(/[^\s/]/g) && !this.take(/>/y)) yield* this.attribute(isComponent, separator);
    const tag = this.text.slice(start, this.at);
    if (isClosing) return -1;
    if (tag.endsWith("/>") || VOID_ELEMENT.test(name)) return 0;
    if (name !== "script" && name !== "style" && !OTHER_TEMPLATE_LANGUAGE.test(tag)) return 1;
    const from = this.at;
    const body = this.until(new RegExp(`</${name}\\s*>`, "g"));
    if (name === "script") {
      if (!NOT_CODE_SCRIPT.test(tag) && separator === ";")
        yield { role: "script", start: from, text: body, separator, tag };
      return 0;
    }
    // Of a template in another language, any word may be code.
    const names = name === "style" ? /(?<=\bv-bind\(["']?)[\w$.]+/g : /[\p{ID_Continue}$]+/gu;
    for (const word of body.matchAll(names)) yield this.name(from + word.index, word[0], separator);
    return 0;
  }

  private *attribute(ofComponent: boolean, separator: string): Pieces {
    const isVue = this.framework === "vue";
    const start = this.at;
    if (!isVue && this.text[start] === "{") {
      const name = this.take(/\{\s*[\p{ID_Continue}$]+\s*\}/uy);
      const text = name.slice(1, -1).trim();
      if (name) yield { role: "shorthand", start: start + name.indexOf(text), text, separator };
      else yield* this.braces(separator);
      return;
    }
    const attribute = this.take(/[\s\S][^\s=>/]*/y);
    const hasValue = this.take(/\s*=\s*/y) !== "";
    const [, prefix = "", name = ""] = /^([\w-]*:|[@#.])?\[?([\p{ID_Continue}$-]*)/u.exec(attribute) ?? [];
    const nameAt = start + prefix.length + (attribute[prefix.length] === "[" ? 1 : 0);
    if (!hasValue && /^(bind|class|style|let|v-bind|):$/.test(prefix))
      yield { ...this.name(nameAt, name, separator), role: "shorthand" };
    else if (/^(use|transition|in|out|animate):$|^#$/.test(prefix) || attribute.includes("["))
      yield this.name(nameAt, attribute.slice(nameAt - start).split(/[|\]]/)[0] ?? "", separator);
    else if (ofComponent && !/^(v-.*|class|for|)$/.test(name)) yield this.name(nameAt, name, separator);
    if (hasValue) yield* this.value(attribute, separator);
  }

  private *value(attribute: string, separator: string): Pieces {
    const quote = this.take(/["'`]/y);
    const end = quote || "(?=[\\s>])";
    const start = this.at;
    if (this.framework === "astro" && quote === "`") {
      this.at--;
      this.template();
      yield* this.expression(start - 1, this.text.slice(start - 1, this.at), separator);
    } else if (this.framework === "svelte" || (this.framework === "astro" && !quote)) {
      const next = new RegExp(`\\{|${end}`, "g");
      while (this.find(next) === "{") yield* this.braces(separator);
      this.at += quote.length;
    } else {
      const value = this.until(new RegExp(end, "g"));
      const code = attribute === "v-for" ? value.replace(/(?<=[\s)])of(?=\s)/, "in") : value;
      if (this.framework === "vue" && /^(v-|[:@#.]|ref$|generic$)/.test(attribute))
        yield* this.expression(start, code, separator);
    }
  }

  /** Markup inside an expression becomes an array of the code in it. */
  private *braces(separator: string): Pieces {
    this.at++;
    const keyword = this.take(BLOCK_KEYWORD);
    let start = this.at;
    while (this.code() === "<") {
      yield { role: "code", start, text: `${this.text.slice(start, this.at)}[`, separator: "" };
      yield* this.markup(",");
      yield { role: "code", start: this.at - 1, text: "]", separator: "" };
      start = this.at;
    }
    const code = this.text.slice(start, this.at++);
    const binding = /(?<=\s)(as|then|catch)(?=\s)/g;
    const text = /#(each|await)/.test(keyword) ? code.replace(binding, (word) => ",".padEnd(word.length)) : code;
    if (this.text[start - 1] === ">") yield { role: "code", start, text, separator };
    else yield* this.expression(start, text, separator);
  }

  private *expression(start: number, text: string, separator: string): Pieces {
    // A statement that starts with a brace would be a block.
    if (/^\s*\{/.test(text)) yield { role: "code", start: start - 1, text: `(${text})`, separator };
    else if (text.trim()) yield { role: "code", start, text, separator };
  }

  /** Braces that are open around nested markup. */
  private readonly open: number[] = [];

  /** Goes to the brace that ends an expression, or to markup inside it, and returns that character. */
  private code(allowsMarkup = this.framework === "astro"): string | undefined {
    const isResumed = this.text[this.at - 1] === ">";
    let depth = (isResumed && this.open.pop()) || 0;
    for (let found = this.find(/[{}"'`/<]/g); found; found = this.find(/[{}"'`/<]/g)) {
      const wantsOperand = this.sees(EXPECTS_OPERAND);
      if (found === "}" && depth-- === 0) return found;
      if (found === "<" && allowsMarkup && (wantsOperand || this.sees(/(?<=\n\s*)/y)) && this.sees(/<[A-Za-z>]/y)) {
        this.open.push(depth);
        return found;
      }
      if (found === "{") depth++;
      if (found === "`") this.template();
      else if (!this.take(STRING_OR_COMMENT) && !(wantsOperand && this.take(REGEX_LITERAL))) this.at++;
    }
    return undefined;
  }

  private template(): void {
    this.at++;
    for (let found = this.find(/\\[\s\S]|`|\$\{/g); found; found = this.find(/\\[\s\S]|`|\$\{/g)) {
      this.at += found.length;
      if (found === "`") return;
      if (found === "${") this.code(false);
    }
  }

  private name(start: number, name: string, separator: string): Piece {
    return { role: "code", start, text: name.replaceAll("-", "_"), separator };
  }

  /** Goes to the next match, or to the end. */
  private find(pattern: RegExp): string | undefined {
    pattern.lastIndex = this.at;
    const match = pattern.exec(this.text);
    this.at = match?.index ?? this.text.length;
    return match?.[0];
  }

  /** Goes past the next match, and returns what stood before it. */
  private until(pattern: RegExp): string {
    const start = this.at;
    const found = this.find(pattern);
    const passed = this.text.slice(start, this.at);
    this.at += found?.length ?? 0;
    return passed;
  }

  private sees(pattern: RegExp): boolean {
    pattern.lastIndex = this.at;
    return pattern.test(this.text);
  }

  private take(pattern: RegExp): string {
    const taken = this.sees(pattern) ? this.text.slice(this.at, pattern.lastIndex) : "";
    this.at += taken.length;
    return taken;
  }
}
