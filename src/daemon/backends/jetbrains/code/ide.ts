import { relative, resolve } from "node:path";
import type * as z from "zod";
import { Declined } from "../../../../code-tools/inquiry.ts";
import type { Point } from "../../../../code-tools/provider.ts";
import type { Workspace } from "../../../../code-tools/workspace.ts";
import { type JsonObject, parseJson } from "../../../../common/json.ts";
import { type ToolResult, textOf } from "../../../../common/results.ts";
import type { IdeBackend } from "../../../model/backend.ts";
import { parsed } from "../../../model/reply.ts";
import type { ProjectToolContext } from "../../../model/tool.ts";
import { takes } from "../servers/tools.ts";

const PARTIAL = "INCOMPLETE: ";

export interface IdeReply {
  readonly text: string;
  readonly isError: boolean;
}

/** The servers inside one IDE, taken together for one call. What it cannot use, it answers with `Declined`. */
export class CodeIde {
  readonly incomplete = new Set<string>();
  /** The confirmations that this call has asked for, by their files. */
  readonly confirmed = new Map<string, Promise<void>>();

  constructor(
    readonly servers: readonly [IdeBackend, ...IdeBackend[]],
    readonly workspace: Workspace,
    private readonly context: ProjectToolContext,
  ) {}

  get product(): string {
    return this.servers[0].product;
  }

  /** Whether one of its servers has the tool, and the tool that argument. */
  has(tool: string, argument?: string): boolean {
    return this.serverOf(tool, argument) !== undefined;
  }

  /** Sends a call once, whatever comes of it. Optional arguments that this version lacks are left out. */
  async send(tool: string, input: JsonObject, optional: JsonObject = {}): Promise<IdeReply> {
    const server = this.serverOf(tool);
    if (!server) throw new Declined();
    const { project, agent, signal, progress } = this.context;
    const known = Object.fromEntries(Object.entries(optional).filter(([argument]) => this.has(tool, argument)));
    const result = parsed<ToolResult>(
      await server.call({ tool, arguments: { ...input, ...known }, project, agent, signal, progress }),
    );
    const [first, ...rest] = result.content ?? [];
    const note = rest.length > 0 && first?.type === "text" && first.text.startsWith(PARTIAL) ? first.text : undefined;
    if (note) this.incomplete.add(`${this.product}: ${note.slice(PARTIAL.length)}`);
    return { text: textOf({ content: note ? rest : result.content }), isError: result.isError === true };
  }

  /** As `send`, for a tool that only reads. */
  async read(tool: string, input: JsonObject, optional?: JsonObject): Promise<IdeReply> {
    try {
      return await this.send(tool, input, optional);
    } catch {
      this.context.signal.throwIfAborted();
      throw new Declined();
    }
  }

  async json<Schema extends z.ZodType>(
    tool: string,
    schema: Schema,
    input: JsonObject,
    optional?: JsonObject,
  ): Promise<z.output<Schema>> {
    return bodyOf(await this.read(tool, input, optional), schema);
  }

  relative(file: string): string {
    return relative(this.workspace.root, file);
  }

  /** A path from the IDE. One inside a jar stays an address. */
  absolute(path: string): string {
    return path.includes("://") ? path : resolve(this.workspace.root, path);
  }

  /** A point as the index plugin takes it. */
  at({ file, position }: Point): { file: string; line: number; column: number } {
    return { file: this.relative(file), line: position.line + 1, column: position.character + 1 };
  }

  private serverOf(tool: string, argument?: string): IdeBackend | undefined {
    return this.servers.find(({ tools }) =>
      tools.some(({ definition }) => definition.name === tool && (!argument || takes(definition, argument))),
    );
  }
}

export function bodyOf<Schema extends z.ZodType>({ text, isError }: IdeReply, schema: Schema): z.output<Schema> {
  const body = schema.safeParse(isError ? undefined : parseJson(text));
  if (!body.success) throw new Declined();
  return body.data;
}
