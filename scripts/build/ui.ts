import { cpSync } from "node:fs";
import { bundle } from "./bundle.ts";

/** The page behind `rigctl ui`: one script, one style sheet and the files that need no building. */
export async function buildUi(): Promise<string[]> {
  for (const file of ["index.html", "icon.svg"]) cpSync(`src/ui/${file}`, `dist/ui/${file}`);
  const options = { platform: "browser", format: "iife", target: "es2022", minify: true, lineLimit: 0 } as const;
  const inputs = await Promise.all([
    bundle("src/ui/main.tsx", "dist/ui/app.js", options),
    bundle("src/ui/styles/index.css", "dist/ui/app.css", options),
  ]);
  return inputs.flat();
}
