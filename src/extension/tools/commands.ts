import * as vscode from "vscode";
import * as z from "zod";
import { messageOf, RigError } from "../../common/errors.ts";
import { isObject } from "../../common/json.ts";
import { textResult } from "../../common/results.ts";
import { didYouMean } from "../../common/suggest.ts";
import { unsavedSince } from "../documents.ts";
import type { Folder } from "../folder.ts";
import { ScriptOutput } from "../script/output.ts";
import { withTimeLimit } from "../time-limit.ts";
import { timeoutSeconds, windowTool } from "./tool.ts";

/** A manifest's text, which the editor may have replaced by a translation. */
type Label = string | { value: string } | undefined;

/** Titles by id. An extension's commands exist only once it is active, so the manifests are read too. */
async function knownCommands(): Promise<Map<string, string>> {
  const commands = new Map((await vscode.commands.getCommands()).map((id) => [id, ""]));
  const text = (label: Label): string | undefined => (typeof label === "object" ? label.value : label);
  for (const { packageJSON } of vscode.extensions.all) {
    const declared: { command: string; title: Label; category: Label }[] = [
      packageJSON.contributes?.commands ?? [],
    ].flat();
    for (const { command, title, category } of declared) {
      commands.set(command, [text(category), text(title)].filter(Boolean).join(": "));
    }
  }
  return commands;
}

export const listCommands = windowTool({
  name: "vscode_list_commands",
  description:
    "Search the commands of the VS Code window that has the project, its extensions' included. vscode_run_command runs one.",
  readOnly: true,
  input: z.object({
    query: z.string().default("").describe("Words that must all occur in the command's id or title."),
    limit: z.int().min(1).max(5000).default(100),
    offset: z.int().min(0).default(0),
  }),
  doing: () => "listing commands",
  async run({ query, limit, offset }) {
    const words = query.toLowerCase().split(/\s+/);
    const matches = [...(await knownCommands())]
      .filter(([id]) => !id.startsWith("_"))
      .map(([id, title]) => (title ? `${id}  ${title}` : id))
      .filter((line) => words.every((word) => line.toLowerCase().includes(word)))
      .sort();
    const page = matches.slice(offset, offset + limit);
    const rest = offset + limit < matches.length ? [`More follow: pass offset ${offset + limit}.`] : [];
    return textResult([`${matches.length} command${matches.length === 1 ? "" : "s"}`, ...page, ...rest].join("\n"));
  },
});

export const runCommand = windowTool({
  name: "vscode_run_command",
  description:
    "Run a command in the VS Code window that has the project, and get its value. A command that takes no file acts on whatever editor the user has active.",
  readOnly: false,
  input: z.object({
    command: z.string().min(1).describe("An id from vscode_list_commands, or one of the API's, such as vscode.open."),
    arguments: z
      .array(z.unknown())
      .default([])
      .describe(
        'JSON values. {"$uri": "src/a.ts"} becomes a Uri, and {"$position": [line, column]}, from 1, a Position.',
      ),
    timeout_seconds: timeoutSeconds,
  }),
  doing: ({ command }) => command,
  async run({ command, arguments: given, timeout_seconds }, { folder, signal }) {
    const input = given.map((value) => revive(value, folder));
    const unsaved = unsavedSince(folder);
    const value = await withTimeLimit(command, { timeoutMs: timeout_seconds * 1000, signal }, async () => {
      try {
        return await vscode.commands.executeCommand(command, ...input);
      } catch (cause) {
        // The API's own commands are in no list, so only the attempt tells.
        if (messageOf(cause) === `command '${command}' not found`) throw await noSuchCommand(command);
        const next = "Check its arguments, and whether it took effect before you repeat it.";
        throw new RigError("backend_error", `${command} failed: ${messageOf(cause)}`, { ran: "unknown", next, cause });
      }
    });
    const output = new ScriptOutput();
    output.print(value ?? `${command} ran and returned nothing.`);
    return textResult([output.text, ...unsaved()].join("\n"));
  },
});

async function noSuchCommand(command: string): Promise<RigError> {
  const suggestion = didYouMean(command, [...(await knownCommands()).keys()]);
  return new RigError("not_found", `There is no command "${command.slice(0, 200)}".${suggestion}`, {
    next: "Call vscode_list_commands.",
  });
}

const position = z.tuple([z.int().min(1), z.int().min(1)]);

function revive(value: unknown, folder: Folder): unknown {
  if (Array.isArray(value)) return value.map((item) => revive(item, folder));
  if (!isObject(value)) return value;
  const { $uri, $position } = value;
  if (typeof $uri === "string") return /^[a-z][\w+.-]*:\/\//i.test($uri) ? vscode.Uri.parse($uri) : folder.uriOf($uri);
  const place = position.safeParse($position).data;
  if (place) return new vscode.Position(place[0] - 1, place[1] - 1);
  if ($uri === undefined && $position === undefined) {
    return Object.fromEntries(Object.entries(value).map(([key, member]) => [key, revive(member, folder)]));
  }
  throw new RigError("invalid_arguments", `${JSON.stringify(value).slice(0, 200)} is neither a Uri nor a Position.`, {
    next: 'Write {"$uri": "src/a.ts"}, or {"$position": [line, column]} counting from 1.',
  });
}
