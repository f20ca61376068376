// Writes the references for tools, commands and config from the code. CI fails if they are stale.
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import type { Command } from "commander";
import { examplesOf } from "../src/cli/command.ts";
import { createProgram } from "../src/cli/program.ts";
import { type ToolView, typeName } from "../src/cli/render/tools.ts";
import { isObject, type JsonObject } from "../src/common/json.ts";
import { configJsonSchema } from "../src/config/schema.ts";

function table(header: string[], rows: string[][]): string {
  const line = (cells: string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll("|", "\\|").replace(/\s+/g, " ")).join(" | ")} |`;
  return rows.length === 0 ? "" : [header, header.map(() => "---"), ...rows].map(line).join("\n");
}

const code = (text: string): string => `\`${text}\``;

function write(page: string, ...blocks: string[]): void {
  const notice = "<!-- Written by `npm run docs`. Change the code, not this page. -->";
  writeFileSync(`docs/${page}`, `${[notice, ...blocks].filter(Boolean).join("\n\n")}\n`);
}

/** A row for each property, and for each property of those. */
function propertyRows(schema: JsonObject, prefix = ""): string[][] {
  const required = Array.isArray(schema.required) ? schema.required : [];
  return Object.entries((schema.properties ?? {}) as Record<string, JsonObject>).flatMap(([key, property]) => {
    const fallback = required.includes(key)
      ? "required"
      : property.default === undefined || property.properties
        ? ""
        : code(JSON.stringify(property.default));
    const inner: [string, unknown][] = [
      [".", property],
      ["[].", property.items],
      [".*.", property.additionalProperties],
    ];
    return [
      [code(prefix + key), typeName(property), fallback, String(property.description ?? "")],
      ...inner.flatMap(([step, below]) => (isObject(below) ? propertyRows(below, prefix + key + step) : [])),
    ];
  });
}

function commandSections(command: Command, path: string): string[] {
  return command
    .createHelp()
    .visibleCommands(command)
    .filter((each) => examplesOf.has(each))
    .flatMap((each) => {
      const words = each.registeredArguments.map(
        (word) => `${word.required ? "<" : "["}${word.name()}${word.variadic ? "..." : ""}${word.required ? ">" : "]"}`,
      );
      const options = each
        .createHelp()
        .visibleOptions(each)
        .filter(({ long }) => long !== "--help");
      return [
        `## ${code([path, each.name(), ...words].join(" "))}`,
        `${each.description().replace(/^./, (first) => first.toUpperCase())}.`,
        table(
          ["Option", "Meaning"],
          options.map(({ flags, description }) => [code(flags), description]),
        ),
        `\`\`\`sh\n${examplesOf.get(each)?.join("\n")}\n\`\`\``,
        ...commandSections(each, `${path} ${each.name()}`),
      ];
    });
}

/** From a daemon in an empty home, which knows no tools but its own. */
function ownTools(): ToolView[] {
  const env = { HOME: mkdtempSync("/tmp/rig-docs-"), PATH: process.env.PATH };
  const rigctl = (...args: string[]): string =>
    execFileSync(process.execPath, ["dist/rigctl.cjs", ...args], { env, encoding: "utf8", stdio: "pipe" });
  try {
    return JSON.parse(rigctl("tools", "--json")).tools;
  } finally {
    rigctl("stop");
    rmSync(env.HOME, { recursive: true });
  }
}

function toolSection({
  name,
  description,
  class: toolClass,
  inputSchema,
}: Omit<ToolView, "offeredBy" | "listed">): string[] {
  const { project_name: projectName, ...properties } = inputSchema.properties;
  const summary = `${description} Class: ${toolClass}.${projectName ? " Takes `project_name`." : ""}`;
  return [
    `## ${code(name)}`,
    summary,
    table(["Argument", "Type", "Default", "Meaning"], propertyRows({ ...inputSchema, properties })),
  ];
}

write(
  "tools.md",
  "# Tools",
  "These are rig's own tools. An IDE's tools appear beside them under their own names, and an endpoint's as `<endpoint>__<tool>`; " +
    "`rigctl tools` lists all that your machine has. [Projects and routing](routing.md) explains `project_name`, and [Review](review.md) the classes. " +
    "The `vscode_*` tools are in [The VS Code family](vscode.md).",
  ...ownTools().flatMap(toolSection),
);
write(
  "rigctl.md",
  "# rigctl",
  "Data goes to stdout, and everything else to stderr. Exit codes: 0 done, 1 failed, 2 wrong usage, 3 daemon down.",
  ...commandSections(createProgram(), "rigctl"),
);
write(
  "config.md",
  "# Config",
  "`~/.rig/config.json` is optional, and may have comments and trailing commas. The daemon reloads it when it changes. A broken edit " +
    "keeps the last good settings, also across a restart, and `rigctl status` names its line and key. " +
    "For checks in an editor, point `$schema` at `dist/config.schema.json` in the installed package.",
  table(["Key", "Type", "Default", "Meaning"], propertyRows(configJsonSchema())),
);
