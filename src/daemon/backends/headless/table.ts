import { extensionOf, SOURCE_EXTENSIONS } from "../../../code-tools/languages/index.ts";
import type { Syntax } from "../../../code-tools/languages/syntax.ts";
import type { Languages } from "../../../code-tools/workspace.ts";
import { escapeRegExp } from "../../../common/escape-regexp.ts";
import { isObject, type JsonObject } from "../../../common/json.ts";
import type { Config } from "../../../config/schema.ts";
import type { BuiltInLanguage, LanguageSettings } from "../../../config/sections/languages.ts";
import type { ServerSpec } from "./server-spec.ts";
import { cpp } from "./servers/cpp.ts";
import { go } from "./servers/go.ts";
import { java } from "./servers/java.ts";
import { python } from "./servers/python.ts";
import { rust } from "./servers/rust.ts";
import { typescript } from "./servers/typescript.ts";

const BUILT_IN: Record<BuiltInLanguage, ServerSpec> = { typescript, python, go, rust, cpp, java };

export interface ConfiguredServer extends ServerSpec {
  /** Differs when the config for it does. */
  readonly fingerprint: string;
}

/** The built-in languages with the config's changes, and the config's own. */
export class LanguageTable implements Languages {
  readonly sourceExtensions: ReadonlySet<string>;
  private readonly byExtension = new Map<string, ConfiguredServer>();
  private readonly manifests: RegExp[] = [];

  private static readonly built = new WeakMap<Config, LanguageTable>();

  static of(config: Config): LanguageTable {
    const table = LanguageTable.built.get(config) ?? new LanguageTable(config.languages);
    LanguageTable.built.set(config, table);
    return table;
  }

  private constructor(configured: Config["languages"]) {
    // The config's come last, so that they can take an extension over.
    for (const id of new Set([...Object.keys(BUILT_IN), ...Object.keys(configured)])) {
      const spec = withSettings(
        Object.values(BUILT_IN).find(({ syntax }) => syntax.id === id) ?? ownLanguage(id),
        configured[id] ?? {},
      );
      if (spec.manifests) this.manifests.push(spec.manifests);
      for (const extension of spec.syntax.extensions) this.byExtension.set(extension, spec);
    }
    this.sourceExtensions = new Set([...SOURCE_EXTENSIONS, ...this.byExtension.keys()]);
  }

  isManifest(file: string): boolean {
    const name = file.slice(file.lastIndexOf("/") + 1);
    return this.manifests.some((pattern) => pattern.test(name));
  }

  readersOf(file: string): Syntax[] {
    const name = file.slice(file.lastIndexOf("/") + 1);
    return [...new Set(this.byExtension.values())]
      .filter(({ manifests }) => manifests?.test(name))
      .map(({ syntax }) => syntax);
  }

  syntaxOf(file: string): Syntax | undefined {
    return this.serverOf(file)?.syntax;
  }

  serverOf(file: string): ConfiguredServer | undefined {
    return this.byExtension.get(extensionOf(file));
  }
}

/** Nothing is known of such a server, so every precaution is taken. */
function ownLanguage(id: string): ServerSpec {
  return {
    syntax: { id, title: id, extensions: [] },
    commands: () => [],
    install: `correct languages.${id}.command in rig's config.json`,
    runsProjectCode: true,
    launch: () => ({}),
    maxOpen: 200,
    opensChanged: true,
  };
}

function withSettings(base: ServerSpec, settings: LanguageSettings): ConfiguredServer {
  const { command, manifests } = settings;
  return {
    ...base,
    fingerprint: JSON.stringify(settings),
    syntax: { ...base.syntax, extensions: settings.extensions ?? base.syntax.extensions },
    runsProjectCode: settings.runsProjectCode ?? base.runsProjectCode,
    ...(manifests && { manifests: new RegExp(`^(${manifests.map(escapeRegExp).join("|")})$`) }),
    ...(command && { commands: () => [command], probe: undefined, install: ownLanguage(base.syntax.id).install }),
    async launch(context) {
      const launch = await base.launch(context, settings.online);
      return {
        ...launch,
        args: settings.args ?? launch.args,
        env: { ...launch.env, ...settings.env },
        initializationOptions: merged(launch.initializationOptions, settings.initializationOptions),
        settings: merged(launch.settings, settings.settings),
        libraries: [...(launch.libraries ?? []), ...(settings.libraries ?? [])],
      };
    },
  };
}

function merged(base: JsonObject = {}, changes: JsonObject = {}): JsonObject {
  const entries = Object.entries(changes).map(([key, value]) => {
    const old = base[key];
    return [key, isObject(old) && isObject(value) ? merged(old, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}
