import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod";
import { RigError } from "../common/errors.ts";
import { textResult } from "../common/results.ts";
import { didYouMean } from "../common/suggest.ts";
import { type WindowTool, windowTool } from "./tools/tool.ts";

/** A script for `vscode_execute_code`, whose first line is a comment that says what it does. */
export interface Recipe {
  readonly name: string;
  readonly uri: string;
  readonly description: string;
  readonly code: string;
}

export function readRecipes(folder: string): Recipe[] {
  return readdirSync(folder).map((file) => {
    const name = basename(file, ".js");
    const code = readFileSync(join(folder, file), "utf8");
    return {
      name,
      uri: `rig://vscode/recipes/${name}`,
      description: code.slice("// ".length, code.indexOf("\n")),
      code,
    };
  });
}

/** Most clients show resources to the user alone, so a tool reaches them too. */
export function recipesTool(recipes: readonly Recipe[]): WindowTool {
  const names = recipes.map(({ name }) => name);
  return windowTool({
    name: "vscode_recipes",
    description: `Get a tested script for vscode_execute_code; change the constants at its top. Recipes: ${names.join(", ")}.`,
    readOnly: true,
    input: z.object({ name: z.string().optional().describe("Leave it out to see what each recipe does.") }),
    doing: () => "reading recipes",
    async run({ name }) {
      if (!name) return textResult(recipes.map((each) => `${each.name}: ${each.description}`).join("\n"));
      const recipe = recipes.find((each) => each.name === name || each.uri === name);
      if (recipe) return textResult(recipe.code);
      throw new RigError("not_found", `There is no recipe "${name.slice(0, 200)}".${didYouMean(name, names)}`, {
        next: `Pass one of: ${names.join(", ")}.`,
      });
    },
  });
}
