import { existsSync } from "node:fs";
import { within } from "../../../../common/async.ts";
import type { Problem } from "../../../../common/problem.ts";
import type { Link } from "../../../link/link.ts";
import type { Registry } from "../../../model/host.ts";
import { productOf } from "../install/products.ts";
import { IdeServer } from "../servers/server.ts";
import type { Ide, ServerType } from "../servers/server-type.ts";

const TIMEOUT_MS = 8000;
const SCAN_WAIT_MS = 2000;

/** An endpoint that turned out to be one of an IDE's servers. */
export class AdoptedServer {
  private server: IdeServer | undefined;
  private closed = false;

  constructor(
    private readonly type: ServerType,
    private readonly link: Link,
    private readonly ide: Ide,
    private readonly registry: Registry,
    /** Whether discovery has found the same server, which must not be listed twice. */
    private readonly isDiscovered: () => boolean,
  ) {}

  /** False for a server whose projects are on another disk, as in a container: their paths mean nothing here. */
  async isLocal(): Promise<boolean> {
    const signal = AbortSignal.timeout(TIMEOUT_MS);
    const dialect = this.type.speak({ link: this.link, ide: this.ide, registry: this.registry, async refresh() {} });
    dialect.learn(await this.link.listTools(signal));
    const projects = await dialect.projects(signal, true).catch(() => undefined);
    return projects !== undefined && (projects.length === 0 || projects.some(({ path }) => existsSync(path)));
  }

  async look(thorough: boolean): Promise<void> {
    if (this.closed || this.isDiscovered()) {
      this.server?.withdraw();
      this.server = undefined;
    } else if (this.server) {
      await within(this.server.isAnswering ? SCAN_WAIT_MS : 0, this.server.refresh(thorough));
    } else {
      this.server = new IdeServer(this.type, this.ide, this.registry);
      const attached = this.server.attach(this.link).catch(() => this.link.close());
      await within(SCAN_WAIT_MS, attached);
    }
  }

  problems(): Problem[] {
    return this.server?.problems() ?? [];
  }

  /** Nothing tells how its IDE ended, and rig may well not be able to launch that one. So calls just wait for it. */
  close(): void {
    this.closed = true;
    this.server?.withdraw("quit");
  }
}

/** All that a handshake tells of the IDE. `owner` is the discovered IDE that has the endpoint's port, if any. */
export function ideBehind(id: string, { serverInfo }: Link["server"], type: ServerType, owner?: Ide): Ide {
  const product = owner?.product ?? productOf(type.plugin ? {} : { name: serverInfo.name.replace(/ MCP Server$/, "") });
  return {
    name: `${product.id}-${id}`,
    title: owner?.title ?? `${product.name} ${type.plugin ? "" : (serverInfo.version ?? "")}`.trim(),
    product,
    reported: () => undefined,
    isIndexing: () => false,
    checkRunning: () => true,
    noteLoss() {},
  };
}
