import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { LogEntry } from "../../common/review/call-log/format.ts";
import { elapsed } from "../../common/review/elapsed.ts";
import { visible, visibleLine } from "../../common/visible.ts";
import { type Live, useFetched } from "../api.ts";
import { stepKeys, useKeys } from "../keys.ts";
import { Badge, clock, Empty, Heading, Notice } from "../parts/basics.tsx";
import { useStored } from "../stored.ts";
import { type Filters, LogFilters, queryOf } from "./log-filters.tsx";
import { LoggedCallCard } from "./logged-call.tsx";

const PAGE_ROWS = 200;

const show = (id: string): void => location.replace(`#log/${encodeURIComponent(id)}`);

function Row({ entry, chosen }: { entry: LogEntry; chosen: boolean }): VNode {
  return (
    <tr aria-current={chosen} onClick={() => show(entry.id)}>
      <td class="dim figure">{clock(entry.time)}</td>
      <td class="mono">
        <a href={`#log/${encodeURIComponent(entry.id)}`}>{visibleLine(entry.tool)}</a>
      </td>
      <td class="spare">{visibleLine(entry.agent)}</td>
      <td class="spare">{visibleLine(entry.project ?? "")}</td>
      <td class="spare dim">{visibleLine(entry.backend ?? "")}</td>
      <td class="spare">
        <Badge word={entry.decision} />
      </td>
      <td class="spare dim figure">{elapsed(entry.durationMs)}</td>
      <td title={entry.error && visible(entry.error)}>
        <Badge word={entry.outcome} />
      </td>
    </tr>
  );
}

export function LogView({ live, chosen }: { live: Live; chosen: string }): VNode {
  const [filters, setFilters] = useStored<Filters>("log filters", {});
  const [projects, setProjects] = useState<readonly string[]>([]);
  const [limit, setLimit] = useState(PAGE_ROWS);
  const query = queryOf(filters, projects);
  const { latest, failure } = useFetched<{ entries: LogEntry[] }>(`log?limit=${limit}&${query}`, live.logRevision);
  const entries = latest?.entries.toReversed();
  useEffect(() => {
    const open = live.daemon?.projects.map(({ projectName }) => projectName) ?? [];
    const logged = entries?.flatMap(({ project }) => project ?? []) ?? [];
    setProjects([...new Set([...projects, ...open, ...logged])]);
  }, [latest]);
  const ids = (entries ?? []).map(({ id }) => id);
  useKeys({
    ...stepKeys(ids, ids.indexOf(chosen), show),
    Escape: () => show(""),
  });
  useEffect(() => document.querySelector("tr[aria-current=true]")?.scrollIntoView({ block: "nearest" }), [chosen]);
  return (
    <div class="view">
      <Heading title="Log">Every call, newest first. Execute calls keep their script, output and screenshots.</Heading>
      <LogFilters filters={filters} onChange={setFilters} />
      {failure && !live.outage && <Notice tone="bad">{visibleLine(failure)}</Notice>}
      <div class={chosen ? "with-detail" : undefined}>
        {entries?.length === 0 ? (
          <Empty icon="log" title={query ? "No call matches" : "No calls yet"}>
            Calls appear here as they end.
          </Empty>
        ) : (
          <div class="card">
            <table class="pick" aria-label="Calls">
              <thead>
                <tr>
                  <th>Time</th>
                  <th>Tool</th>
                  <th class="spare">Agent</th>
                  <th class="spare">Project</th>
                  <th class="spare">Backend</th>
                  <th class="spare">Decision</th>
                  <th class="spare">Took</th>
                  <th>Outcome</th>
                </tr>
              </thead>
              <tbody>
                {entries?.map((entry) => (
                  <Row key={entry.id} entry={entry} chosen={entry.id === chosen} />
                ))}
              </tbody>
            </table>
            {entries?.length === limit && (
              <button type="button" class="quiet more" onClick={() => setLimit(limit + PAGE_ROWS)}>
                Show older calls
              </button>
            )}
          </div>
        )}
        {chosen && (
          <div class="detail" key={chosen}>
            <LoggedCallCard id={chosen} />
          </div>
        )}
      </div>
    </div>
  );
}
