import type { JSONPath } from "jsonc-parser";
import { writeAtomically } from "../common/files.ts";
import { configFile } from "../common/home.ts";
import { JsoncDocument, readUserText } from "../common/jsonc.ts";
import { removeJsonc, setJsonc } from "../common/jsonc-edit.ts";
import { type Config, configSchema } from "./schema.ts";
import { validate } from "./validate.ts";

/** A value to set at a path; undefined removes what is there. */
export type ConfigEdit = [path: JSONPath, value: unknown];

function openConfig(): JsoncDocument {
  return new JsoncDocument(configFile(), readUserText(configFile()) ?? '{\n  "version": 1\n}\n');
}

/** The settings on disk, with defaults. Throws `invalid_file`. */
export function readConfig(): Config {
  return validate(openConfig(), configSchema);
}

/** Applies the edits that `plan` makes for the settings on disk, keeping the user's other bytes. All or none. */
export function editConfig(plan: (current: Config) => ConfigEdit[]): void {
  let document = openConfig();
  for (const [path, value] of plan(validate(document, configSchema))) {
    const text = value === undefined ? removeJsonc(document, path) : setJsonc(document, path, value);
    document = new JsoncDocument(document.file, text);
  }
  validate(document, configSchema);
  writeAtomically(document.file, document.text);
}
