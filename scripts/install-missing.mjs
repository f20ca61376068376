// Runs before every npm script, so that each works as the first command in a clone. Plain Node, as tsx may be missing.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";

const { dependencies, devDependencies } = JSON.parse(readFileSync("package.json", "utf8"));
const names = Object.keys({ ...dependencies, ...devDependencies });

if (!names.every((name) => existsSync(`node_modules/${name}/package.json`))) {
  console.error("Installing the dependencies.");
  // `prepare` would build a second time, and npm passes its own options on, such as --global.
  const args = ["ci", "--include=dev", "--ignore-scripts", "--global=false", "--no-audit", "--no-fund"];
  // The output of `npm pack` must stay one file name.
  process.exitCode = spawnSync("npm", args, { stdio: ["ignore", 2, 2] }).status ?? 1;
}
