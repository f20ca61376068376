// A desktop editor of the VS Code family: its command line, and a window that speaks the extension's protocol.
// The first argument is its id, and the second its folder of extensions. DOUBLE_FACTS overrides what the window says.
import { appendFileSync, existsSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { unzipSync } from "fflate";

const [id, extensions, option, value] = process.argv.slice(2);
const record = (event) => appendFileSync(join(process.env.HOME, `${id}.jsonl`), `${JSON.stringify(event)}\n`);
record({ pid: process.pid, args: process.argv.slice(4) });

/** Takes an extension out of the list, and puts it back if there is a version. */
function list(extension, version) {
  const file = join(extensions, "extensions.json");
  const known = existsSync(file) ? JSON.parse(readFileSync(file, "utf8").trim()) : [];
  const others = known.filter((each) => each.identifier && each.identifier.id.toLowerCase() !== extension);
  mkdirSync(extensions, { recursive: true });
  writeFileSync(file, JSON.stringify(version ? [...others, { identifier: { id: extension }, version }] : others));
}

function openWindow(folder) {
  const facts = { protocol: 1, ide: id, product: "Editor 1.0", pid: process.pid, folders: [folder] };
  const answers = {
    initialize: () => ({ protocolVersion: "2025-11-25", capabilities: {}, serverInfo: { name: "double" } }),
    "rig/describe": () => ({ ...facts, ...JSON.parse(process.env.DOUBLE_FACTS ?? "{}") }),
    "tools/list": () => ({
      tools: ["vscode_list_commands", "vscode_novel"].map((name) => ({
        name,
        inputSchema: { type: "object" },
        annotations: { readOnlyHint: true },
      })),
    }),
    "tools/call": ({ _meta }) => ({ content: [{ type: "text", text: `${_meta["rig/project"]} ${process.pid}` }] }),
  };
  const sockets = join(process.env.HOME, ".rig", "vscode");
  mkdirSync(sockets, { recursive: true, mode: 0o700 });
  const path = join(sockets, `${String(process.pid).padStart(12, "0")}.sock`);
  createServer((socket) => {
    createInterface(socket.on("error", () => {})).on("line", (line) => {
      const { id, method, params } = JSON.parse(line);
      if (id) socket.write(`${JSON.stringify({ jsonrpc: "2.0", id, result: answers[method]?.(params) ?? {} })}\n`);
    });
  }).listen(`${path}.new`, () => renameSync(`${path}.new`, path));
  process.on("SIGTERM", () => {
    rmSync(path);
    process.exit();
  });
}

if (option === "--new-window") openWindow(value);
else if (option === "--uninstall-extension") list(value);
else if (value.startsWith("acme.")) list(value.toLowerCase(), "1.0.0");
else if (value.endsWith(".vsix")) {
  const manifest = unzipSync(readFileSync(value))["extension/package.json"];
  const { publisher, name, version } = JSON.parse(Buffer.from(manifest).toString());
  list(`${publisher}.${name}`, version);
} else {
  console.error(`Extension '${value}' not found.`);
  process.exitCode = 1;
}
