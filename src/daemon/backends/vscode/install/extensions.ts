import { join } from "node:path";
import * as z from "zod";
import type { Environment } from "../../../../common/environment.ts";
import { RigError } from "../../../../common/errors.ts";
import { parseJson } from "../../../../common/json.ts";
import { inPackage } from "../../../../common/package.ts";
import { StoredList } from "../../../../common/stored-list.ts";
import { VERSION } from "../../../../common/version.ts";
import { EXTENSION_ID } from "../../../../common/wire/vscode.ts";
import type { Installation, Program, ProvisionStep } from "../../../ides/family.ts";
import { readForeignFile } from "../../../system/foreign-files.ts";

const COMMAND_MS = 180_000;
const QUOTED_OUTPUT_LENGTH = 2000;
/** Anything else could be taken for an option or a file. */
const MARKETPLACE_ID = /^[a-z\d][\w-]*\.[a-z\d][\w-]*$/i;

const listed = z.object({ identifier: z.object({ id: z.string() }), version: z.string() });

/** The other extensions that rig installed, so that an undo can tell them from the user's. */
const record = new StoredList("vscode-extensions.json", 1, "added", z.object({ folder: z.string(), id: z.string() }));

export interface ExtensionManager {
  readonly product: string;
  /** Where the editor keeps its extensions. */
  readonly folder: string;
  readonly env: Environment;
  /** The editor's own command with these arguments. */
  program(args: readonly string[]): Program;
}

/** Plans read the editor's list, which takes no process. Changes go through its own command, safe while it runs. */
export function extensionPlans(manager: ExtensionManager): Pick<Installation, "planProvision" | "planUndo"> {
  const step = (description: string, ...args: string[]): ProvisionStep => ({
    description,
    needsStopped: false,
    apply: () => run(manager, description, args),
  });
  const { folder } = manager;
  const recorded = (id: string, isAdded: boolean, plain: ProvisionStep): ProvisionStep => ({
    ...plain,
    async apply() {
      await plain.apply();
      record.replace((each) => each.folder === folder && each.id === id, isAdded ? [{ folder, id }] : []);
    },
  });
  return {
    async planProvision({ plugins }) {
      const versions = installedVersions(folder);
      const ours = versions.get(EXTENSION_ID);
      const description = ours
        ? `replace rig's extension ${ours} with ${VERSION}, which open windows get when they reload`
        : "install rig's extension";
      const install = step(description, "--install-extension", inPackage("dist", "rig.vsix"), "--force");
      const wanted = plugins.filter((id) => !versions.has(id.toLowerCase()));
      return {
        steps: [
          ...(ours === VERSION ? [] : [{ ...install, essential: !ours }]),
          ...wanted
            .filter((id) => MARKETPLACE_ID.test(id))
            .map((id) => recorded(id.toLowerCase(), true, step(`install ${id}`, "--install-extension", id))),
        ],
        obstacles: wanted
          .filter((id) => !MARKETPLACE_ID.test(id))
          .map((id) => `"${id}" is not an extension's id, which reads publisher.name.`),
      };
    },
    async planUndo(onlyTrustOf) {
      if (onlyTrustOf) return { steps: [] };
      const versions = installedVersions(folder);
      const added = record.all().filter((each) => each.folder === folder && versions.has(each.id));
      return {
        steps: [
          ...added.map(({ id }) => recorded(id, false, step(`uninstall ${id}`, "--uninstall-extension", id))),
          ...(versions.has(EXTENSION_ID)
            ? [step("uninstall rig's extension", "--uninstall-extension", EXTENSION_ID)]
            : []),
        ],
      };
    },
  };
}

function installedVersions(folder: string): Map<string, string> {
  const list = parseJson(readForeignFile(join(folder, "extensions.json"))?.text ?? "");
  const entries = (Array.isArray(list) ? list : []).flatMap((entry) => listed.safeParse(entry).data ?? []);
  return new Map(entries.map(({ identifier, version }) => [identifier.id.toLowerCase(), version]));
}

async function run(manager: ExtensionManager, description: string, args: readonly string[]): Promise<void> {
  const { execa } = await import("execa");
  const program = manager.program(args);
  const { failed, all, shortMessage } = await execa(program.command, program.args, {
    env: { ...manager.env, ...program.env },
    extendEnv: false,
    cwd: "/",
    stdin: "ignore",
    all: true,
    reject: false,
    timeout: COMMAND_MS,
  });
  if (!failed) return;
  const output = all?.trim().slice(-QUOTED_OUTPUT_LENGTH) || shortMessage;
  throw new RigError("launch_failed", `${manager.product} would not ${description}:\n${output}`, {
    next: `Mend that and provision again, or run it yourself: ${[program.command, ...program.args].join(" ")}`,
  });
}
