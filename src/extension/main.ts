import { join } from "node:path";
import * as vscode from "vscode";
import { messageOf } from "../common/errors.ts";
import { Activity } from "./activity.ts";
import { CodeService } from "./code/service.ts";
import { WindowSocket } from "./listener.ts";
import { readRecipes } from "./recipes.ts";
import { serve } from "./server.ts";

let listener: WindowSocket | undefined;
const parentPid = process.ppid;

export async function activate({ subscriptions, extensionPath }: vscode.ExtensionContext): Promise<void> {
  const log = vscode.window.createOutputChannel("rig", { log: true });
  const activity = new Activity(log);
  const code = new CodeService(log);
  subscriptions.push(activity, code, log);
  const recipes = readRecipes(join(extensionPath, "recipes"));
  const report = (error: unknown): void => log.error(messageOf(error));
  listener = new WindowSocket((socket) => serve(socket, { activity, code, recipes }).catch(report), report);
  await listener.start();
}

export function deactivate(): void {
  // A host also winds down in good order when the editor above it has been killed.
  listener?.stop(process.ppid === parentPid ? "quit" : "crashed");
}
