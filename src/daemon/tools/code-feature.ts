import type { Languages } from "../../code-tools/workspace.ts";
import { removedInstall } from "../../common/package.ts";
import type { Problem } from "../../common/problem.ts";
import { editsFolder, rescuedFiles } from "../../common/user-files/folders.ts";
import type { Feature, Host } from "../model/host.ts";
import { namesIn } from "../system/foreign-files.ts";
import type { CodeRunner } from "./code-runner.ts";
import { codeTools } from "./code-tools.ts";

/** The code tools. All that is not needed to list them loads at the first call. */
export class CodeFeature implements Feature {
  readonly tools = codeTools(() => this.runner());
  private loading: Promise<CodeRunner> | undefined;
  private loaded: CodeRunner | undefined;
  private readonly recovered: Promise<void> | undefined;

  constructor(
    private readonly host: Host,
    private readonly languages: () => Promise<() => Languages>,
  ) {
    // At once, since a build or an IDE may look at a half-edited project before any code tool does.
    if (namesIn(editsFolder()).length > 0) this.recovered = this.runner().then(({ writer }) => writer.recover());
  }

  runner(): Promise<CodeRunner> {
    this.loading ??= Promise.all([import("./code-runner.ts"), this.languages()]).then(([{ CodeRunner }, languages]) => {
      this.loaded = new CodeRunner(this.host, languages);
      return this.loaded;
    });
    return this.loading;
  }

  async scan(): Promise<void> {
    await this.recovered;
  }

  problems(): Problem[] {
    return [...(this.loaded?.writer.notices.problems() ?? []), ...rescuedFiles(), removedInstall() ?? []].flat();
  }

  async close(): Promise<void> {
    await (await this.loading)?.writer.close();
  }
}
