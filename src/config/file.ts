import type { JSONPath } from "jsonc-parser";
import { configFile } from "../common/home.ts";
import { JsoncDocument, readUserText } from "../common/user-files/jsonc.ts";
import { removeJsonc, setJsonc } from "../common/user-files/jsonc-edit.ts";
import { writeUserFile } from "../common/user-files/write.ts";
import { type Config, configSchema } from "./schema.ts";
import { validate } from "./validate.ts";

/** A value to set at a path; undefined removes what is there. */
export type ConfigEdit = [path: JSONPath, value: unknown];

function openConfig(text: string | undefined): JsoncDocument {
  return new JsoncDocument(configFile(), text ?? '{\n  "version": 1\n}\n');
}

/** The settings on disk, with defaults. Throws `invalid_file`. */
export function readConfig(): Config {
  return validate(openConfig(readUserText(configFile())), configSchema);
}

/** Applies the edits that `plan` makes for the settings on disk, keeping the user's other bytes. All or none. */
export function editConfig(plan: (current: Config) => ConfigEdit[]): void {
  const before = readUserText(configFile());
  let document = openConfig(before);
  for (const [path, value] of plan(validate(document, configSchema))) {
    const text = value === undefined ? removeJsonc(document, path) : setJsonc(document, path, value);
    document = new JsoncDocument(document.file, text);
  }
  validate(document, configSchema);
  writeUserFile({ file: document.file, before, after: document.text });
}
