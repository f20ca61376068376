import { Script } from "node:vm";
import { transform } from "sucrase";
import { parse } from "sucrase/dist/esm/parser/index.js";
import { TokenType } from "sucrase/dist/esm/parser/tokenizer/types.js";

export const SCRIPT_FILE = "rig-script";

/** The name of a function in the script's scope that returns true, or throws once the script must stop. */
export const KEEP_GOING = "__keepGoing";

/** A function of `names` that runs the script. Each line keeps its number. Throws `SyntaxError`. */
export function compile(code: string, names: readonly string[]): (...values: unknown[]) => Promise<unknown> {
  const plain = transform(code, { transforms: ["typescript", "imports"], disableESTransforms: true }).code;
  // Two functions, so that the script may declare a name that a helper has too.
  const wrapped = `(${names.join(", ")}) => (async () => {\n${withStoppableLoops(plain)}\n})()`;
  return new Script(wrapped, { filename: SCRIPT_FILE, lineOffset: -1 }).runInThisContext();
}

/** All extensions share one thread, and no timer can interrupt a loop, so each loop checks for itself. */
function withStoppableLoops(code: string): string {
  const { tokens } = parse(code, false, false, false);
  const pieces: string[] = [];
  /** For each open bracket, whether it heads a `for` whose condition is still to come. */
  const beforeCondition: boolean[] = [];
  let copied = 0;
  for (const [index, { type, end }] of tokens.entries()) {
    const previous = tokens[index - 1]?.type;
    if (OPENING.includes(type)) beforeCondition.push(type === TokenType.parenL && previous === TokenType._for);
    if (CLOSING.includes(type)) beforeCondition.pop();
    const startsForCondition = type === TokenType.semi && beforeCondition.at(-1);
    if (startsForCondition) beforeCondition[beforeCondition.length - 1] = false;
    else if (type !== TokenType.parenL || previous !== TokenType._while) continue;
    const isEmpty = tokens[index + 1]?.type === TokenType.semi;
    pieces.push(code.slice(copied, end), `${KEEP_GOING}()${isEmpty ? "" : ","}`);
    copied = end;
  }
  return pieces.join("") + code.slice(copied);
}

const OPENING = [TokenType.parenL, TokenType.braceL, TokenType.dollarBraceL];
const CLOSING = [TokenType.parenR, TokenType.braceR];
