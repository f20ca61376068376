// `npm run bench` runs every suite, and `npm run bench -- relay code` only those.
import { readdirSync, readFileSync } from "node:fs";
import { cpus, loadavg } from "node:os";

const folder = new URL(".", import.meta.url);
const isSuite = (file: string): boolean =>
  /^export async function run\(/m.test(readFileSync(new URL(file, folder), "utf8"));
const suites = readdirSync(folder)
  .filter((file) => file.endsWith(".ts") && isSuite(file))
  .map((file) => file.slice(0, -".ts".length))
  .sort((a, b) => Number(b === "relay") - Number(a === "relay"));

const wanted = process.argv.length > 2 ? process.argv.slice(2) : suites;
const unknown = wanted.find((name) => !suites.includes(name));
if (unknown) {
  console.error(`There is no suite "${unknown}". The suites are: ${suites.join(", ")}.`);
  process.exit(2);
}

console.log(`Node ${process.version}, ${cpus().length} x ${cpus()[0]?.model}, load ${loadavg()[0]?.toFixed(1)}`);
for (const name of wanted) await (await import(new URL(`${name}.ts`, folder).href)).run();
