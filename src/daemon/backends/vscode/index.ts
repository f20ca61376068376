// VS Code and its relatives: the one file of this folder that others import. All that is heavy loads on first use.
import type { IdeFamily } from "../../ides/family.ts";
import { EditorWindows } from "./discovery.ts";
import { CODE_SERVER } from "./install/editors.ts";

export function vsCodeFamily(): IdeFamily {
  return {
    traits: {
      settingsFolders: [".vscode"],
      shareableTools: ["vscode_list_commands", "vscode_recipes"],
      codeRunningTools: ["vscode_execute_code", "vscode_run_command"],
    },
    windowsAdvice: { instead: "For VS Code, use vscode_execute_code." },
    discovery: (host) => new EditorWindows(host),
    installations: async (search) => (await import("./install/installations.ts")).findEditors(search),
    // The user's own browser shows much else, so only the one that rig started counts.
    windowProcesses: async () => [[CODE_SERVER, (await (await import("./install/browser.ts")).runningBrowser())?.pid]],
  };
}
