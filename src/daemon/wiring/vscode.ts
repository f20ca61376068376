import { EditorWindows } from "../backends/vscode/discovery.ts";
import type { Host } from "../model/host.ts";
import type { IdesPart } from "./ides.ts";
import type { Part } from "./part.ts";

export function wireVsCode(host: Host, ides: IdesPart): Part {
  ides.addFamily({
    installations: async (search) => (await import("../backends/vscode/install/installations.ts")).findEditors(search),
  });
  return { features: [new EditorWindows(host)] };
}
