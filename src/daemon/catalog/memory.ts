import type { Logger } from "pino";
import * as z from "zod";
import type { Problem } from "../../common/problem.ts";
import type { Config } from "../../config/schema.ts";
import { type Backend, isIde, remoteBackendName } from "../model/backend.ts";
import { classOfUnknown } from "../model/tool-class.ts";
import { KeptFile } from "../store/kept-file.ts";
import type { ToolSource } from "./entries.ts";

const FORMAT_VERSION = 1;
const DAY_MS = 24 * 3600_000;
const FORGET_AFTER_MS = 90 * DAY_MS;

const storedSource = z.object({
  key: z.string(),
  seenAt: z.number(),
  kind: z.string(),
  product: z.string(),
  toolPrefix: z.string().optional(),
  tools: z.array(
    z.looseObject({ definition: z.looseObject({ name: z.string() }), class: z.enum(["read", "edit", "execute"]) }),
  ),
});

type Remembered = ToolSource & { key: string; seenAt: number };

/** Survives a restart of the IDE, and tells apart the servers inside one. */
export function sourceKey(backend: Backend): string {
  const { kind, name, product } = backend;
  return isIde(backend) ? `${kind} ${backend.ide.id} ${product.replace(/[\d.]+/g, "").trim()}` : keyByName(kind, name);
}

const keyByName = (kind: string, name: string): string => `${kind} ${name}`;

/** An endpoint's stored classes may be those of an earlier release, which took none of its tools for `execute`. */
function reclassed(source: Remembered): Remembered {
  if (source.kind !== "endpoint") return source;
  return { ...source, tools: source.tools.map((tool) => ({ ...tool, class: classOfUnknown(tool.definition) })) };
}

/** The tools that each server was last seen with, since some clients only ever read the first tool list. */
export class ToolMemory {
  private readonly file: KeptFile<{ sources: unknown[] }>;
  private readonly sources = new Map<string, Remembered>();

  constructor(log: Logger) {
    this.file = new KeptFile("tools.json", FORMAT_VERSION, z.object({ sources: z.array(storedSource) }), log);
    for (const source of (this.file.read()?.sources ?? []) as Remembered[]) {
      if (Date.now() - source.seenAt < FORGET_AFTER_MS) this.sources.set(source.key, reclassed(source));
    }
  }

  remember(backends: readonly Backend[]): void {
    let changed = false;
    for (const [key, { kind, product, toolPrefix, tools }] of new Map<string, ToolSource>(
      backends.map((each) => [sourceKey(each), each]),
    )) {
      const known = this.sources.get(key);
      const same = known && (known.tools === tools || JSON.stringify(known.tools) === JSON.stringify(tools));
      if (same && Date.now() - known.seenAt < DAY_MS) continue;
      this.sources.set(key, { key, seenAt: Date.now(), kind, product, toolPrefix, tools });
      changed = true;
    }
    if (changed) this.save();
  }

  /** Forgets the endpoints and remotes that the config no longer has. Agents bring `default` with them. */
  keepConfigured({ endpoints, remotes }: Config): void {
    const prefixes = ["default", ...endpoints.map(({ id }) => id)];
    const removed = this.all().filter(({ kind, key, toolPrefix = "" }) =>
      kind === "remote"
        ? !remotes.some(({ name }) => key === keyByName(kind, remoteBackendName(name)))
        : kind === "endpoint" && !prefixes.includes(toolPrefix),
    );
    for (const { key } of removed) this.sources.delete(key);
    if (removed.length > 0) this.save();
  }

  all(): Remembered[] {
    return [...this.sources.values()];
  }

  problems(): Problem[] {
    return this.file.problems();
  }

  private save(): void {
    this.file.save({ sources: this.all() });
  }
}
