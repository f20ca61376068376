import type { Host } from "../model/host.ts";
import { windowTools } from "../screen/tools.ts";
import type { IdesPart } from "./ides.ts";
import type { Part } from "./part.ts";

export function wireWindows({ registry, presence }: Host, ides: IdesPart): Part {
  ides.addDialogFinder(async (launch) => (await import("../screen/finder.ts")).findDialog(launch));
  return { features: [{ tools: windowTools({ registry, presence, launching: (path) => ides.launching(path) }) }] };
}
