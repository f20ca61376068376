// Runs the script that its arguments name, if any, in a process that outlasts its input and SIGTERM, and has a child
// that does too. Each adds its pid to ~/stubborn once it is that hard to end.
import { spawn } from "node:child_process";
import { appendFileSync } from "node:fs";

process.on("SIGTERM", () => {});
process.stdout.on("error", () => {});
process.exit = () => {};
setInterval(() => {}, 1000);
appendFileSync(`${process.env.HOME}/stubborn`, `${process.pid}\n`);

const [self, script] = process.argv.splice(1, 1).concat(process.argv[1]);
if (script !== "child") spawn(process.execPath, [self, "child"], { stdio: "ignore" });
if (script?.endsWith(".cjs")) require(script);
