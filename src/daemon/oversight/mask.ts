import { isObject } from "../../common/json.ts";
import type { Config } from "../../config/schema.ts";

// Every repeat below is bounded or cannot overlap itself, so masking takes linear time on any text.

const MASK = "[masked]";
/** A shorter value from the config is more likely a word such as `true` than a secret. */
const MIN_KNOWN_LENGTH = 8;

const SECRET_NAME =
  "(?:passw(?:or)?d|passphrase|secret|token|credentials?|authorization|cookie|(?:api|access|private|secret|signing|license)[_-]?key)";
const SECRET_KEY = new RegExp(`${SECRET_NAME}$`, "i");

/** Each pattern's first group is kept, and the rest of its match is the secret. */
const PATTERNS = [
  /(-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?: BLOCK)?-----)[\w\s+/=\\:,.]*(?:-(?!----)[\w\s+/=\\:,.]*){0,50}/g,
  /(?<![\w-])()(?:sk-|[sr]k_(?:live|test)_|gh[pousr]_|github_pat_|glpat-|xox[abeprs]-|npm_|hf_|pypi-|AIza)(?=[\w-]{0,80}[A-Z\d])[\w-]{20,}/g,
  /\b()(?:AKIA|ASIA)[A-Z\d]{16}\b/g,
  /(?<![\w-])()eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*/g,
  /(\bBearer |\bAuthorization["']?[:=] ?["']?(?:Basic|Token) )[\w.~+/=-]{8,}/gi,
  /(:\/\/[^\s/:@]{0,200}:)[^\s/@]{1,500}(?=@)/g,
  // password = "...", "token": "...", apiKey: String = "..."
  new RegExp(
    String.raw`(${SECRET_NAME}(?:\\?["'])?(?:: ?\w{1,20}\??)? {0,20}(?::=|=>|[:=]) {0,20}(\\?["']))(?:(?!\2)(?:\\.|[^\\\n])){1,2000}`,
    "gi",
  ),
  // TOKEN=..., ?api_key=..., --password ...
  new RegExp(String.raw`(${SECRET_NAME}=|--[\w-]{0,40}${SECRET_NAME} )[^\s"'&;=$-][^\s"'&;]*`, "gi"),
  // password: ..., alone on a line of YAML, properties or HTTP
  new RegExp(String.raw`(^[\t ]{0,40}[\w.-]{0,60}${SECRET_NAME}(?::| =) )[^\s"'()[\]]{4,}(?<![,;])$`, "gim"),
];

/** Takes secrets out of what goes into the log: those in rig's config, and those that look like one. */
export class Masker {
  private readonly known: string[];

  constructor({ endpoints }: Config) {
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
