// What all servers of one IDE process share: its options, its files, its open projects and its journal.
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { baselineOf, foldersOf, productInfo, recentProjectsXml } from "./products.ts";

export const install = process.argv[2];
export const home = process.env.HOME;
export const readText = (...path) => (existsSync(join(...path)) ? readFileSync(join(...path), "utf8") : "");
export const options = JSON.parse(readText(install, "double.json"));
export const info = productInfo(options);
export const build = `${info.productCode}-${info.buildNumber}`;
export const baseline = baselineOf(options.version);
export const folders = foldersOf(options, home);
export const ports = {};
export const state = { projects: [], indexing: [], modal: false };
/** Run on a clean exit only. */
export const onQuit = [];

export function record(kind, details = {}) {
  appendFileSync(join(install, "journal.jsonl"), `${JSON.stringify({ kind, pid: process.pid, ...details })}\n`);
}

export function write(path, text) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}

const readSettings = (file) => readText(folders.config, "options", file).replaceAll("$USER_HOME$", home);
const unescaped = (text) => text.replaceAll("&lt;", "<").replaceAll("&quot;", '"').replaceAll("&amp;", "&");
export const setting = (file, name) => new RegExp(`name="${name}"\\s+value="([^"]*)"`).exec(readSettings(file))?.[1];

export const isWithin = (path, folder) => `${path}/`.startsWith(`${folder}/`);

/** The deepest open project at or above a path. */
export const projectAround = (path) =>
  state.projects.filter((project) => isWithin(path, project)).sort((a, b) => b.length - a.length)[0];

export function takeLock() {
  mkdirSync(folders.system, { recursive: true });
  write(join(folders.config, ".lock"), String(process.pid));
  onQuit.push(() => rmSync(join(folders.config, ".lock"), { force: true }));
}

export function quit() {
  for (const step of onQuit.toReversed()) step();
  record("quit");
  process.exit(0);
}

const instanceFile = join(folders.discovery, `${process.pid}-ide-instance.json`);
onQuit.push(() => rmSync(instanceFile, { force: true }));

export function writeInstanceFile() {
  if (baseline < 263) return;
  const text = JSON.stringify({
    pid: process.pid,
    dateTime: new Date().toISOString(),
    url: `http://127.0.0.1:${ports.web}`,
    paths: { installDir: install, config: folders.config, system: folders.system, plugins: folders.plugins },
    ideInfo: { productCode: info.productCode, productName: info.name, fullVersion: info.version, buildNumber: build },
    properties: state.projects.length > 0 ? { openProjectPaths: state.projects } : {},
  });
  rmSync(instanceFile, { force: true });
  write(instanceFile, text.slice(0, 40));
  appendFileSync(instanceFile, text.slice(40));
}

const recent = new Map(
  [...readSettings("recentProjects.xml").matchAll(/<entry key="([^"]*)">(.*?)<\/entry>/gs)].map(([, key, body]) => [
    unescaped(key),
    { opened: body.includes('opened="true"'), at: /"activationTimestamp" value="(\d+)"/.exec(body)?.[1] ?? 0 },
  ]),
);

export const lastOpenProjects = () =>
  [...recent].flatMap(([path, { opened }]) => (opened && existsSync(path) ? path : []));

function projectsChanged(path) {
  recent.set(path, { at: Date.now() });
  for (const [each, entry] of recent) entry.opened = state.projects.includes(each);
  write(join(folders.config, "options", "recentProjects.xml"), recentProjectsXml(recent, home));
  if (!state.staleInstanceFile) writeInstanceFile();
}

function isTrusted(path) {
  const entries = readSettings("trusted-paths.xml").matchAll(
    /<entry key="([^"]*)" value="true"|<option value="([^"]*)"/g,
  );
  return [...entries].some(([, project, parent]) => isWithin(path, unescaped(project ?? parent)));
}

/** False if a dialog holds it up. */
export function openProject(given, { newWindow = false } = {}) {
  const path = statSync(given).isFile() ? dirname(given) : given;
  if (state.projects.includes(path)) return true;
  const asksWindow = options.dialogs && !newWindow && state.projects.length > 0;
  const window = asksWindow ? (setting("ide.general.xml", "confirmOpenNewProject2") ?? "-1") : "0";
  const dialog = options.dialogs && !isTrusted(path) ? "Trust Project" : window === "-1" && "Open Project";
  if (dialog) record("dialog", { title: dialog, path });
  if (dialog) return false;
  if (window === "1") closeProject(state.projects.at(-1));
  state.projects.push(path);
  projectsChanged(path);
  record("opened", { path, given });
  return true;
}

export function closeProject(path) {
  state.projects = state.projects.filter((project) => project !== path);
  projectsChanged(path);
  record("closed", { path });
}

let scripts = {};

export function loadScripts() {
  scripts = JSON.parse(readText(install, "scripts.json") || "{}");
}
loadScripts();

export const text = (value) => ({ content: [{ type: "text", text: value }] });
export const failure = (message) => ({ ...text(message), isError: true });

/** Runs a tool whose project is settled, or what the test scripted in its place. */
export async function runTool(server, tool, input, project, { progress = () => {}, structured = false } = {}) {
  const missing = tool.inputSchema.required.find((key) => input[key] === undefined);
  if (missing)
    return failure(`MCP tool call has been failed: No argument is passed for required parameter '${missing}'`);
  record("call", { server, name: tool.name, project, input });
  const script = scripts[tool.name] ?? {};
  for (const message of script.progress ?? []) progress(message);
  if (script.delayMs) await sleep(script.delayMs);
  while (script.until && !existsSync(script.until)) await sleep(10);
  if (script.closes) closeProject(project);
  if (script.result) return script.result;
  try {
    for (const [file, content] of Object.entries(script.writes ?? {})) write(join(project, file), content);
    const value = script.reply ?? tool.run(input, project) ?? "[success]";
    if (typeof value === "string") return text(value);
    if (value.content) return value;
    return { ...text(JSON.stringify(value)), ...(structured && { structuredContent: value }) };
  } catch (error) {
    return failure(error.message);
  }
}

const TYPES = {
  "#": { type: "integer" },
  "?": { type: "boolean" },
  "[]": { type: "array", items: { type: "string" } },
};

/** In `signature`, `*` marks a required argument, and `#`, `?` and `[]` a number, a flag and a list. */
export function tool(name, signature, run = () => undefined, extra = {}) {
  const parts = [...signature.matchAll(/(\w+)(#|\?|\[\])?(\*)?/g)];
  const schemaOf = (key, type) => (key === "truncateMode" ? { enum: ["START", "END", "NONE"] } : TYPES[type]);
  const properties = Object.fromEntries(parts.map(([, key, type]) => [key, schemaOf(key, type) ?? { type: "string" }]));
  const required = parts.flatMap(([, key, , star]) => (star ? key : []));
  return {
    name,
    description: `The ${name} tool.`,
    inputSchema: { type: "object", properties, required },
    run,
    ...extra,
  };
}

export function withArgument(each, key) {
  const properties = { ...each.inputSchema.properties, [key]: { type: "string" } };
  return { ...each, inputSchema: { ...each.inputSchema, properties } };
}
