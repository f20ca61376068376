import { isDeepStrictEqual } from "node:util";
import { patch } from "@decimalturn/toml-patch";
import { parse, stringify, TomlError } from "smol-toml";
import { isObject, type JsonObject } from "../../common/json.ts";
import { invalidFile, lineBreakOf } from "../../common/user-files/jsonc.ts";

export function parseToml(file: string, text: string): JsonObject {
  try {
    return read(text);
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    // The rest of the message quotes the file, which may hold secrets.
    const cause = error.message.split("\n", 1)[0]?.replace("Invalid TOML document: ", "");
    throw invalidFile(file, error.line, `not valid TOML (${cause}).`);
  }
}

/** Sets the table `group.name`, or removes it for undefined. Other bytes stay. */
export function setTomlTable(file: string, text: string, path: TablePath, table: JsonObject | undefined): string {
  const [group, name] = path;
  const document = parseToml(file, text);
  const members = { ...(document[group] as JsonObject), [name]: table };
  if (!table) delete members[name];
  const wanted = { ...document, [group]: members };
  // toml-patch drops the comments around a table that it removes, so it only gets what has no header: inline tables.
  for (const edit of [() => withSection(text, path, table), () => patch(text, wanted)]) {
    try {
      const edited = edit();
      if (isDeepStrictEqual({ [group]: {}, ...read(edited) }, wanted)) return edited;
    } catch {
      // The result was not TOML.
    }
  }
  throw invalidFile(
    file,
    undefined,
    `rig cannot edit ${group}.${name} as it is written. Give it a [${group}.${name}].`,
  );
}

type TablePath = readonly [group: string, name: string];

/** The clone has ordinary prototypes, so that equal values compare equal. */
function read(text: string): JsonObject {
  return structuredClone(parse(text.replace(/^\uFEFF/, ""), { integersAsBigInt: "asNeeded" }));
}

function withSection(text: string, [group, name]: TablePath, table: JsonObject | undefined): string {
  const eol = lineBreakOf(text);
  const bom = text.startsWith("\uFEFF") ? "\uFEFF" : "";
  let section = table ? `${stringify({ [group]: { [name]: table } }).trimEnd()}\n`.replaceAll("\n", eol) : "";
  let kept = "";
  for (const part of text.slice(bom.length).split(/^(?=[ \t]*\[)/m)) {
    if (!opensTable(part, [group, name])) {
      kept += part;
      continue;
    }
    if (section === "") kept = kept.replace(/(?<=^|\n)\r?\n$/, "");
    // Comments at the end of a table are about what follows it.
    const lines = part.split(/(?<=\n)/);
    kept += section + lines.slice(lines.findLastIndex((line) => /^\s*[^\s#]/.test(line)) + 1).join("");
    section = "";
  }
  const gap = section === "" || kept === "" ? "" : kept.endsWith("\n") ? eol : eol + eol;
  return bom + kept + gap + section;
}

function opensTable(part: string, [group, name]: TablePath): boolean {
  try {
    const members = /^[ \t]*\[/.test(part) && read(part.split(/\r?\n/, 1)[0] as string)[group];
    return isObject(members) && name in members;
  } catch {
    // A line of a list or a long string.
    return false;
  }
}
