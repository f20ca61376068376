import * as z from "zod";
import type { Inquiry } from "../../code-tools/inquiry.ts";
import type * as Implementations from "../../code-tools/tools.ts";
import { type OwnTool, projectTool, type ToolClass } from "../model/tool.ts";
import type { CodeRunner } from "./code-runner.ts";

const file = z.string().min(1).max(4096).describe("Path relative to the project's root, or absolute.");
const line = z.int().min(1).describe("Counted from 1.");
const name = z.string().trim().min(1).max(500);
const symbol = {
  symbol: name.describe("`name` or `Container.name`."),
  file: file.optional().describe("A file that declares or uses it, to choose among namesakes."),
  line: line.optional().describe("A line of that file where the name stands, counted from 1."),
};
const page = {
  limit: z.int().min(1).max(5000).default(200).describe("Most items to show."),
  offset: z.int().min(0).default(0).describe("Items to skip."),
};
const places = z.array(z.string().max(4200)).max(10_000).optional();
const dryRun = { dry_run: z.boolean().default(false).describe("Return the diff without writing it.") };

/** The code tools as agents see them. What they do is loaded at the first call. */
export function codeTools(runner: () => Promise<CodeRunner>): OwnTool[] {
  function tool<Shape extends z.ZodRawShape>(
    toolName: string,
    toolClass: ToolClass,
    description: string,
    shape: Shape,
    pick: (tools: typeof Implementations) => (inquiry: Inquiry, input: z.output<z.ZodObject<Shape>>) => Promise<string>,
  ): OwnTool {
    return projectTool({
      name: toolName,
      description,
      class: toolClass,
      input: z.strictObject(shape) as z.ZodObject<Shape>,
      async run(input, context) {
        const work = pick(await import("../../code-tools/tools.ts"));
        return (await runner()).run(context, toolClass, (inquiry) => work(inquiry, input));
      },
    });
  }

  return [
    tool(
      "find_definition",
      "read",
      "Where a symbol is defined, through imports and aliases. Lists every namesake.",
      { ...symbol, ...page },
      (tools) => tools.findDefinition,
    ),
    tool(
      "find_references",
      "read",
      "Every use of a symbol, its declaration included. Unlike grep, it follows aliases and skips comments and namesakes. Unsure places come last.",
      { ...symbol, ...page },
      (tools) => tools.findReferences,
    ),
    tool(
      "find_implementations",
      "read",
      "What implements or overrides an interface, trait, abstract class or method.",
      { ...symbol, ...page },
      (tools) => tools.findImplementations,
    ),
    tool(
      "describe_symbol",
      "read",
      "A symbol's type or signature and its documentation, also for a library's.",
      symbol,
      (tools) => tools.describeSymbol,
    ),
    tool(
      "call_hierarchy",
      "read",
      "The calls to a function, each with its caller, or the calls that it makes.",
      {
        ...symbol,
        direction: z.enum(["incoming", "outgoing"]).default("incoming").describe("Its callers, or its callees."),
        ...page,
      },
      (tools) => tools.callHierarchy,
    ),
    tool(
      "find_symbol",
      "read",
      "Search the project's declarations by name, best match first.",
      { query: name.describe("Part of a name, in any case, or `Container.part`."), ...page },
      (tools) => tools.findSymbol,
    ),
    tool(
      "outline",
      "read",
      "The classes, functions and members of a file with their lines, far shorter than the file.",
      { file, ...page },
      (tools) => tools.outline,
    ),
    tool(
      "diagnostics",
      "read",
      "Compiler errors and warnings, for the files as they are on disk now. Run it after editing to see what broke.",
      {
        file: file.optional().describe("A file or a folder. Left out: what is new since the last commit, in any file."),
        severity: z.enum(["error", "warning"]).default("warning").describe("The least to show."),
        ...page,
      },
      (tools) => tools.diagnostics,
    ),
    tool(
      "list_code_actions",
      "read",
      "The quick fixes and refactorings on offer at a line, such as adding a missing import.",
      { file, line, ...page },
      (tools) => tools.listCodeActions,
    ),
    tool(
      "rename_symbol",
      "edit",
      "Rename a symbol and every use of it, in all files or none, once the compiler agrees. Returns the diff.",
      {
        ...symbol,
        new_name: name.describe("The new name alone."),
        include: places.describe('Possible places to rename too: file:line[:column], or ["all"].'),
        exclude: places.describe("Those to leave, in the same way."),
        ...dryRun,
      },
      (tools) => tools.renameSymbol,
    ),
    tool(
      "apply_code_action",
      "edit",
      "Apply a quick fix or refactoring from list_code_actions. Returns the diff.",
      { file, line, title: z.string().min(1).describe("As list_code_actions gave it."), ...dryRun },
      (tools) => tools.applyCodeAction,
    ),
    tool(
      "format_file",
      "edit",
      "Format a file with the IDE's or the language server's formatter. Returns the diff.",
      { file, ...dryRun },
      (tools) => tools.formatFile,
    ),
  ];
}
