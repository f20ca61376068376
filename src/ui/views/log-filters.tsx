import type { VNode } from "preact";
import { useRef } from "preact/hooks";
import { DECISIONS } from "../../common/review/call-log/format.ts";
import { useKeys } from "../keys.ts";

const SEARCHED = ["tool", "project", "agent"];
const CHOSEN = { class: ["read", "edit", "execute"], decision: DECISIONS };

/** What each field holds, by its name. */
export type Filters = Readonly<Record<string, string | undefined>>;

/** A search finds any part of a name, unless it is a pattern or the whole name of one of `projects`. */
export function queryOf(filters: Filters, projects: readonly string[]): string {
  const patterns = Object.entries(filters).flatMap(([key, typed]) => {
    const text = typed?.trim().toLowerCase();
    if (!text) return [];
    const isProject = key === "project" && projects.some((name) => name.toLowerCase() === text);
    return [[key, SEARCHED.includes(key) && !isProject && !text.includes("*") ? `*${text}*` : text]];
  });
  return String(new URLSearchParams(patterns));
}

interface FiltersProps {
  filters: Filters;
  onChange(filters: Filters): void;
}

export function LogFilters({ filters, onChange }: FiltersProps): VNode {
  const form = useRef<HTMLFormElement>(null);
  useKeys({ "/": () => form.current?.querySelector("input")?.focus() });
  return (
    <form
      class="filters"
      ref={form}
      aria-label="Filters"
      onInput={({ currentTarget }) => onChange(Object.fromEntries(new FormData(currentTarget)) as Filters)}
      onSubmit={(event) => event.preventDefault()}
    >
      {SEARCHED.map((key) => (
        <input
          key={key}
          type="search"
          name={key}
          aria-label={key}
          placeholder={`Any ${key}`}
          autocomplete="off"
          value={filters[key] ?? ""}
        />
      ))}
      {Object.entries(CHOSEN).map(([key, words]) => (
        <select key={key} name={key} aria-label={key} value={filters[key] ?? ""}>
          <option value="">Any {key}</option>
          {words.map((word) => (
            <option key={word}>{word}</option>
          ))}
        </select>
      ))}
      <label>
        <input type="checkbox" name="failed" checked={filters.failed !== undefined} /> Failed only
      </label>
    </form>
  );
}
