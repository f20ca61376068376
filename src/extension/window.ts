import { readFileSync } from "node:fs";
import { join } from "node:path";
import * as vscode from "vscode";
import { WINDOW_PROTOCOL, type WindowFacts } from "../common/wire/vscode.ts";
import { localFolders } from "./folder.ts";

export function describeWindow(): WindowFacts {
  const { appName, appRoot, remoteName } = vscode.env;
  const { applicationName } = JSON.parse(readFileSync(join(appRoot, "product.json"), "utf8"));
  return {
    protocol: WINDOW_PROTOCOL,
    ide: applicationName,
    product: `${appName} ${vscode.version}`,
    pid: remoteName ? undefined : process.ppid,
    workspace: vscode.workspace.name,
    folders: localFolders().map(({ path }) => path),
  };
}

/** The cheapest request that the window itself must answer. */
export async function reachWindow(): Promise<void> {
  await vscode.commands.executeCommand("setContext", "rig.connected", true);
}
