import { isDeepStrictEqual } from "node:util";
import { isObject, type JsonObject } from "../../common/json.ts";
import { invalidFile, JsoncDocument } from "../../common/user-files/jsonc.ts";
import { removeJsonc, setJsonc } from "../../common/user-files/jsonc-edit.ts";
import { parseToml, setTomlTable } from "./toml-edit.ts";

/** An agent's settings, in JSON with comments or in TOML, with its MCP servers under `serversKey`. */
export class SettingsFile {
  readonly value: JsonObject;
  readonly servers: JsonObject;
  private readonly json: JsoncDocument | undefined;

  /** Throws `invalid_file`. */
  constructor(
    readonly file: string,
    readonly text: string,
    readonly serversKey: string,
  ) {
    this.json = file.endsWith(".toml") ? undefined : new JsoncDocument(file, text);
    const value = this.json ? this.json.value : parseToml(file, text);
    if (!isObject(value)) throw invalidFile(file, this.json?.lineOf([]), "the top level should be an object.");
    const { [serversKey]: servers = {} } = value;
    if (!isObject(servers))
      throw invalidFile(file, this.json?.lineOf([serversKey]), `${serversKey} should be an object.`);
    this.value = value;
    this.servers = servers;
  }

  /** Sets one server's entry, or removes it for undefined. Other bytes stay. */
  withServer(name: string, entry: JsonObject | undefined): SettingsFile {
    const path: [string, string] = [this.serversKey, name];
    if (!this.json) return this.withText(setTomlTable(this.file, this.text, path, entry));
    const current = this.servers[name];
    if (!entry || !isObject(current)) return this.withValue(path, entry);
    // Key by key, to keep the user's comments inside the entry.
    return changedKeys(current, entry).reduce<SettingsFile>(
      (settings, key) => settings.withValue([...path, key], entry[key]),
      this,
    );
  }

  withoutEmptyServers(): SettingsFile {
    return this.json && Object.keys(this.servers).length === 0 ? this.withValue([this.serversKey], undefined) : this;
  }

  private withValue(path: string[], value: unknown): SettingsFile {
    const json = this.json as JsoncDocument;
    return this.withText(value === undefined ? removeJsonc(json, path) : setJsonc(json, path, value));
  }

  private withText(text: string): SettingsFile {
    return new SettingsFile(this.file, text, this.serversKey);
  }
}

export function changedKeys(before: JsonObject, after: JsonObject): string[] {
  return Object.keys({ ...after, ...before }).filter((key) => !isDeepStrictEqual(before[key], after[key]));
}
