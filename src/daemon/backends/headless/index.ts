// The language servers: the one file of this folder that the wiring imports. All else loads on first use.
import type { Languages, Workspace } from "../../../code-tools/workspace.ts";
import { RigError } from "../../../common/errors.ts";
import type { BackendCall, CodeProviderFactory, HeadlessBackend } from "../../model/backend.ts";
import type { Host } from "../../model/host.ts";
import type { ServerPool } from "./pool.ts";
import type { Survey } from "./survey.ts";
import type { LanguageTable } from "./table.ts";

/** The language servers of all projects, as the one backend that takes any folder. */
export class LanguageServers implements HeadlessBackend {
  readonly role = "headless";
  readonly name = "headless";
  readonly kind = "headless";
  readonly product = "language servers";
  readonly state = "ready";
  readonly projects = [];
  readonly tools = [];
  private pool: Promise<ServerPool> | undefined;

  constructor(private readonly host: Host) {}

  readonly codeProvider: CodeProviderFactory = async (context, workspace) => {
    this.pool ??= import("./pool.ts").then(({ ServerPool }) => new ServerPool(this.host));
    const { HeadlessProvider } = await import("./provider.ts");
    return new HeadlessProvider(await this.pool, (await this.tables())(), workspace, context);
  };

  /** The built-in languages and the config's, as they are whenever it is called. */
  readonly languages = (): Promise<() => Languages> => this.tables();

  async survey(workspace: Workspace, searchPath: string): Promise<Survey> {
    const [{ surveyProject }, table] = await Promise.all([import("./survey.ts"), this.tables()]);
    return surveyProject(table(), workspace, this.host.trust, searchPath);
  }

  async call({ tool }: BackendCall): Promise<never> {
    throw new RigError("tool_unavailable", `The language servers do not offer ${tool}.`, { next: "Use a code tool." });
  }

  async close(): Promise<void> {
    await (await this.pool)?.close();
  }

  private async tables(): Promise<() => LanguageTable> {
    const { LanguageTable } = await import("./table.ts");
    return () => LanguageTable.of(this.host.settings.current);
  }
}
