import { isObject } from "../../common/json.ts";
import type { Config } from "../../config/schema.ts";

// Every repeat below is bounded or cannot overlap itself, so masking takes linear time on any text.

const MASK = "[masked]";
/** A shorter value from the config is more likely a word such as `true` than a secret. */
const MIN_KNOWN_LENGTH = 8;

const SECRET_NAME =
  "(?:passw(?:or)?d|passphrase|_pass|_pwd|secret|token|credentials?|authorization|cookie|(?:api|access|private|secret|signing|license)[_-]?key)";
const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, "i");

// A secret also stands in a diff, after a colour code, and in a JSON string, where a line break is spelt `\n`.
const WORD_START = String.raw`(?<=(?:^|\\n)-?|[^\w-]|\\[rt]|\[[\d;]{0,12}m)`;
const LINE_START = String.raw`(?:^|\\[nt]|["'])[\t +-]{0,40}`;
const ESCAPED_END = String.raw`\\[rn"]`;
const KEY_PREFIX = "(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|pypi-|AIza)";

/** Each pattern's first group is kept, and the rest of its match is the secret. */
const PATTERNS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)[\w\s+/=\\:,.]*(?:-(?!----)[\w\s+/=\\:,.]*){0,50}/g,
  new RegExp(String.raw`${WORD_START}()${KEY_PREFIX}(?=[\w-]{0,80}[A-Z\d])[\w-]{20,}`, "gm"),
  new RegExp(String.raw`(?:\b|${WORD_START})()(?:AKIA|ASIA)[A-Z\d]{16}\b`, "gm"),
  new RegExp(String.raw`${WORD_START}()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*`, "gm"),
  /(Bearer |Authorization["']?[:=] ?["']?(?:Basic|Token) )[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  // password = "...", "token": "...", apiKey: String = "..."
  new RegExp(
    String.raw`(${SECRET_NAME}(?:\\{0,3}["'])?(?:: ?\w{1,20}\??)? {0,20}(?::=|=>|[:=]) {0,20}(\\{0,3}["']))(?:(?!\2)(?:\\.|[^\\\n])){1,2000}`,
    "gi",
  ),
  // TOKEN=..., ?api_key=..., --password ...
  new RegExp(String.raw`(${SECRET_NAME}=|--[\w-]{0,40}${SECRET_NAME} )[^\s"'&;=$-][^\s"'&;]*`, "gi"),
  // password: ..., alone in quotes or on a line of YAML, properties or HTTP
  new RegExp(
    String.raw`(${LINE_START}[\w.-]{0,60}${SECRET_NAME}(?::| =) )(?:(?!${ESCAPED_END})[^\s"'()[\]]){4,2000}(?<![,;])(?=$|${ESCAPED_END}|["'])`,
    "gim",
  ),
];

/** Takes secrets out of what goes into the log: those in rig's config, and those that look like one. */
export class Masker {
  private readonly known: string[];

  constructor({ endpoints }: Pick<Config, "endpoints">) {
    const values = endpoints.flatMap(({ headers = {}, env = {} }) => [
      ...Object.values(headers).map((value) => value.replace(/^(Bearer|Basic|Token) /i, "")),
      ...Object.entries(env).flatMap(([name, value]) => (/key|pass|secret|token|auth|cred/i.test(name) ? value : [])),
    ]);
    this.known = values.filter(({ length }) => length >= MIN_KNOWN_LENGTH).sort((a, b) => b.length - a.length);
  }

  text(text: string): string {
    const withoutKnown = this.known.reduce((rest, secret) => rest.replaceAll(secret, MASK), text);
    return PATTERNS.reduce((rest, pattern) => rest.replace(pattern, `$1${MASK}`), withoutKnown);
  }

  value(value: unknown, underSecretKey = false): unknown {
    if (Array.isArray(value)) return value.map((item) => this.value(item, underSecretKey));
    if (isObject(value)) {
      const members = Object.entries(value);
      return Object.fromEntries(
        members.map(([key, item]) => [key, this.value(item, underSecretKey || SECRET_KEY.test(key))]),
      );
    }
    if (underSecretKey && (typeof value === "string" || typeof value === "number")) return MASK;
    return typeof value === "string" ? this.text(value) : value;
  }
}
