import { windowTools } from "../ides/windows/tools.ts";
import type { Host } from "../model/host.ts";
import type { IdesPart } from "./ides.ts";
import type { Part } from "./part.ts";

export function wireWindows({ registry, presence }: Host, ides: IdesPart): Part {
  ides.addDialogFinder(async (launch) => (await import("../ides/windows/finder.ts")).findDialog(launch));
  return { features: [{ tools: windowTools({ registry, presence, launching: (path) => ides.launching(path) }) }] };
}
