import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { visibleCode } from "../../common/review/script.ts";
import { visibleLine } from "../../common/visible.ts";
import type { BackendInfo } from "../../gen/rig/v1/daemon_pb.ts";
import type { BackendTool } from "../../gen/rig/v1/oversight_pb.ts";
import { useFetched } from "../api.ts";
import { stepKeys, useKeys } from "../keys.ts";
import { Badge, Empty, Heading, Notice, toolCount } from "../parts/basics.tsx";
import { Code } from "../parts/code.tsx";
import { useStored } from "../stored.ts";

const ALL = { name: "", product: "All tools", about: "As agents see them" };

const show = (name: string): void => location.replace(`#tools/${encodeURIComponent(name)}`);

function ToolRow({ tool }: { tool: BackendTool }): VNode {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
      <summary>
        <span class="mono">{visibleLine(tool.name)}</span>
        <span class="dim">{visibleLine(tool.description.trim().split("\n", 1)[0] ?? "")}</span>
        {tool.asksItself && <Badge word="the IDE asks" tone="plain" />}
        <Badge word={tool.class} />
      </summary>
      {open && (
        <div>
          <p>{visibleCode(tool.description)}</p>
          <Code title="input schema" text={JSON.stringify(JSON.parse(tool.inputSchemaJson), null, 2)} language="json" />
        </div>
      )}
    </details>
  );
}

export function ToolsView({ backends, chosen }: { backends: readonly BackendInfo[]; chosen: string }): VNode {
  const [search, setSearch] = useStored("tool search", "");
  const field = useRef<HTMLInputElement>(null);
  const revision = backends.map(({ name, tools }) => `${name} ${tools}`).join();
  const { value, failure } = useFetched<{ tools: BackendTool[] }>(
    `tools?backend=${encodeURIComponent(chosen)}`,
    revision,
  );
  const sources = [
    ALL,
    ...backends.map((backend) => ({ ...backend, about: `${backend.name} · ${toolCount(backend)}` })),
  ];
  const names = sources.map(({ name }) => name);
  useKeys({ ...stepKeys(names, names.indexOf(chosen), show), "/": () => field.current?.focus() });
  const tools = value?.tools.filter(({ name, description }) =>
    `${name} ${description}`.toLowerCase().includes(search.trim().toLowerCase()),
  );
  return (
    <div class="view">
      <Heading title="Tools">What each backend offers. By default, execute tools wait for your review.</Heading>
      <div class="split">
        <nav class="choices" aria-label="Backends">
          {sources.map(({ name, product, about }) => (
            <button type="button" key={name} aria-current={name === chosen} onClick={() => show(name)}>
              <b>{visibleLine(product)}</b>
              <span>{visibleLine(about)}</span>
            </button>
          ))}
        </nav>
        <div class="stack">
          <input
            ref={field}
            type="search"
            aria-label="Search tools"
            placeholder="Search tools (/)"
            value={search}
            onInput={({ currentTarget }) => setSearch(currentTarget.value)}
          />
          {failure && <Notice tone="bad">{visibleLine(failure)}</Notice>}
          {tools?.length === 0 ? (
            <Empty icon="tools" title="No tools">
              {search
                ? "None matches the search."
                : "This backend has none of its own. rig's code tools, which it may answer, are under All tools."}
            </Empty>
          ) : (
            <section class="card tools" aria-label="Tools">
              {tools?.map((tool) => (
                <ToolRow key={tool.name} tool={tool} />
              ))}
            </section>
          )}
        </div>
      </div>
    </div>
  );
}
