import type { VNode } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { DECISIONS, type LogEntry } from "../../common/call-log/format.ts";
import { elapsed } from "../../common/elapsed.ts";
import { visibleLine } from "../../common/visible.ts";
import { useLog } from "../api.ts";
import { stepKeys, useKeys } from "../keys.ts";
import { Badge, clock, Empty, Heading } from "../parts/basics.tsx";
import { LoggedCallCard } from "./logged-call.tsx";

const PAGE_ROWS = 200;
const SEARCHED = ["tool", "project", "agent"];
const CHOSEN = { class: ["read", "edit", "execute"], decision: DECISIONS };

const show = (id: string): void => location.replace(`#log/${encodeURIComponent(id)}`);

function queryOf(form: HTMLFormElement): string {
  const given = [...new FormData(form)].filter(([, value]) => value !== "");
  return String(
    new URLSearchParams(given.map(([key, value]) => [key, SEARCHED.includes(key) ? `*${value}*` : String(value)])),
  );
}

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
      <td>
        <Badge word={entry.outcome} />
      </td>
    </tr>
  );
}

export function LogView({ chosen }: { chosen: string }): VNode {
  const [query, setQuery] = useState("");
  const [limit, setLimit] = useState(PAGE_ROWS);
  const entries = useLog(query, limit);
  const filters = useRef<HTMLFormElement>(null);
  const ids = (entries ?? []).map(({ id }) => id);
  useKeys({
    ...stepKeys(ids, ids.indexOf(chosen), show),
    "/": () => filters.current?.querySelector("input")?.focus(),
    Escape: () => show(""),
  });
  useEffect(() => document.querySelector("tr[aria-current=true]")?.scrollIntoView({ block: "nearest" }), [chosen]);
  return (
    <div class="view">
      <Heading title="Log">Every call, newest first. Execute calls keep their script, output and screenshots.</Heading>
      <form
        class="filters"
        ref={filters}
        aria-label="Filters"
        onInput={({ currentTarget }) => setQuery(queryOf(currentTarget))}
        onSubmit={(event) => event.preventDefault()}
      >
        {SEARCHED.map((key) => (
          <input key={key} type="search" name={key} aria-label={key} placeholder={`Any ${key}`} autocomplete="off" />
        ))}
        {Object.entries(CHOSEN).map(([key, words]) => (
          <select key={key} name={key} aria-label={key}>
            <option value="">Any {key}</option>
            {words.map((word) => (
              <option key={word}>{word}</option>
            ))}
          </select>
        ))}
        <label>
          <input type="checkbox" name="failed" /> Failed only
        </label>
      </form>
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
        {chosen && <LoggedCallCard id={chosen} />}
      </div>
    </div>
  );
}
