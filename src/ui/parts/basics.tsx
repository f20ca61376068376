import type { ComponentChildren, VNode } from "preact";
import { visibleCode } from "../../common/review/script.ts";
import { visibleLine } from "../../common/visible.ts";
import type { BackendInfo } from "../../gen/rig/v1/daemon_pb.ts";
import { Icon, type IconName } from "./icon.tsx";

// Text from agents and IDEs passes `visibleLine` or `Code`, so that no direction mark can reorder what is around it.

type Tone = "good" | "warn" | "bad" | "plain";

const TONES = new Map<string, Tone>([
  ...["ok", "approved", "ready"].map((word) => [word, "good"] as const),
  ...["execute", "starting", "indexing", "expired", "withdrawn"].map((word) => [word, "warn"] as const),
  ...["read", "edit", "allowed", "none"].map((word) => [word, "plain"] as const),
]);

/** A class, state, decision or outcome. Any word that it does not know is an error code. */
export function Badge({ word, tone = TONES.get(word) ?? "bad" }: { word: string; tone?: Tone }): VNode {
  return <span class={`badge ${tone}`}>{visibleLine(word)}</span>;
}

export function Notice({ tone, children }: { tone: Tone; children: ComponentChildren }): VNode {
  return (
    <div class={`notice ${tone}`} role="alert">
      {children}
    </div>
  );
}

export function Empty({
  icon,
  title,
  children,
}: {
  icon: IconName;
  title: string;
  children: ComponentChildren;
}): VNode {
  return (
    <div class="empty">
      <Icon name={icon} />
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

/** Why an agent says that it makes a call. */
export function Reason({ text }: { text: string | undefined }): VNode | null {
  return text ? <p class="reason">{visibleCode(text.trim())}</p> : null;
}

export type Fact = readonly [label: string, value: string | undefined, aside?: string];

/** Labelled values. Those without a value are left out. */
export function Facts({ facts }: { facts: readonly Fact[] }): VNode {
  const item = ([label, value = "", aside]: Fact): VNode => (
    <div key={label}>
      <dt>{label}</dt>
      <dd>
        {visibleLine(value)}
        {aside && <small>{visibleLine(aside)}</small>}
      </dd>
    </div>
  );
  return <dl class="facts">{facts.filter(([, value]) => value).map(item)}</dl>;
}

export function Heading({ title, children }: { title: string; children: ComponentChildren }): VNode {
  return (
    <div class="heading">
      <h1>{title}</h1>
      <p>{children}</p>
    </div>
  );
}

/** The language servers have no tools of their own. */
export function toolCount({ kind, tools }: BackendInfo): string {
  return kind === "headless" ? "code tools" : `${tools} ${tools === 1 ? "tool" : "tools"}`;
}

export function shortPath(path: string, userHome: string): string {
  return path.startsWith(`${userHome}/`) ? `~${path.slice(userHome.length)}` : path;
}

/** The time of day, with the date unless it is today. */
export function clock(time: string): string {
  const date = new Date(time);
  const day =
    date.toDateString() === new Date().toDateString()
      ? {}
      : ({ year: "numeric", month: "short", day: "numeric" } as const);
  return date.toLocaleString(undefined, {
    ...day,
    hour: "2-digit",
    minute: "2-digit",
    second: "2-digit",
    hourCycle: "h23",
  });
}
