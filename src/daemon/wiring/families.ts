import { jetBrainsFamily } from "../backends/jetbrains/index.ts";
import { vsCodeFamily } from "../backends/vscode/index.ts";
import type { IdeFamily } from "../ides/family.ts";

/** Every family of IDEs that rig knows. */
export const ideFamilies = (): IdeFamily[] => [jetBrainsFamily(), vsCodeFamily()];
