import { createRequire } from "node:module";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as vscode from "vscode";
import { applyAndSave, openReady } from "../documents.ts";
import type { WindowCall } from "../tools/tool.ts";
import type { ScriptOutput } from "./output.ts";

const POLL_MS = 50;

type ScriptPlace = vscode.Location | vscode.LocationLink;

/** A script's scope. The helpers that act refuse to once the script has been stopped. */
export function helpers({ folder, signal, progress }: WindowCall, { print }: ScriptOutput): Record<string, unknown> {
  const uri = (file: string | vscode.Uri): vscode.Uri => (typeof file === "string" ? folder.uriOf(file) : file);
  const fromProject = createRequire(join(folder.path, "script.js"));
  return {
    vscode,
    require: (name: string): unknown => (name === "vscode" ? vscode : fromProject(name)),
    console: { ...console, log: print, info: print, warn: print, error: print, debug: print },
    project: folder.workspaceFolder,
    signal,
    print,
    progress: (message: unknown) => progress(String(message)),
    sleep: (ms: number) => sleep(ms, undefined, { signal }),
    uri,
    open: (file: string | vscode.Uri) => openReady(uri(file), signal),

    async until<Value>(probe: () => Value | Promise<Value>): Promise<Value> {
      for (;;) {
        const value = await probe();
        if (Array.isArray(value) ? value.length > 0 : value) return value;
        await sleep(POLL_MS, undefined, { signal });
      }
    },

    locate(document: vscode.TextDocument, text: string): vscode.Position {
      const offset = document.getText().indexOf(text);
      if (offset < 0) throw new Error(`${folder.nameOf(document.uri)} does not contain ${JSON.stringify(text)}`);
      return document.positionAt(offset);
    },

    async run(command: string, ...input: unknown[]): Promise<unknown> {
      signal.throwIfAborted();
      try {
        return await vscode.commands.executeCommand(command, ...input);
      } catch (cause) {
        // An error from the window has the window's stack, and only a new one has the script's line.
        throw new Error(`${command}: ${cause instanceof Error ? cause.message : cause}`, { cause });
      }
    },

    async apply(edit: vscode.WorkspaceEdit): Promise<string[]> {
      signal.throwIfAborted();
      return (await applyAndSave(edit, folder)).map((changed) => folder.nameOf(changed));
    },

    where(place: ScriptPlace): string {
      const [file, { start }] =
        "uri" in place ? [place.uri, place.range] : [place.targetUri, place.targetSelectionRange ?? place.targetRange];
      return `${folder.nameOf(file)}:${start.line + 1}:${start.character + 1}`;
    },
  };
}
