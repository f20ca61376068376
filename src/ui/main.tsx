import { render, type VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { type Live, useLive } from "./api.ts";
import { useKeys } from "./keys.ts";
import { Empty, Notice } from "./parts/basics.tsx";
import { Icon } from "./parts/icon.tsx";
import { useStored } from "./stored.ts";
import { LogView } from "./views/log.tsx";
import { OverviewView } from "./views/overview.tsx";
import { ReviewView } from "./views/review.tsx";
import { ToolsView } from "./views/tools.tsx";

const VIEWS = ["review", "log", "overview", "tools"] as const;
const THEMES = ["system", "light", "dark"] as const;

type View = (typeof VIEWS)[number];

const titleOf = (word: string): string => word.charAt(0).toUpperCase() + word.slice(1);

/** The view, and what it shows, from an address such as `#log/3fa9c21`. */
function useRoute(): [View, string] {
  const [hash, setHash] = useState(location.hash);
  useEffect(() => addEventListener("hashchange", () => setHash(location.hash)), []);
  const [name, item = ""] = hash.slice(1).split("/");
  // Unlike decodeURIComponent, this takes a stray `%` as it is.
  return [VIEWS.find((view) => view === name) ?? "review", new URLSearchParams(`item=${item}`).get("item") ?? ""];
}

function ThemeButton(): VNode {
  const [at, setAt] = useStored("theme", 0, "localStorage");
  const theme = THEMES[at % THEMES.length] as string;
  useEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  return (
    <button type="button" class="quiet" onClick={() => setAt(at + 1)}>
      <Icon name="theme" /> Theme: {theme}
    </button>
  );
}

/** rig's errors put commands in backticks. */
function Outage({ text }: { text: string }): VNode {
  return (
    <Notice tone="bad">
      <span>{text.split("`").map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}</span>
    </Notice>
  );
}

function Views({ view, item, live }: { view: View; item: string; live: Live }): VNode {
  const down = (
    <Empty icon="overview" title="Nothing to show">
      This view needs the daemon.
    </Empty>
  );
  return (
    <>
      {/* Stays mounted, so that it follows its call during a look at the log. */}
      <ReviewView live={live} active={view === "review"} />
      {view === "log" && <LogView live={live} chosen={item} />}
      {view === "overview" && (live.daemon ? <OverviewView daemon={live.daemon} userHome={live.userHome} /> : down)}
      {view === "tools" && (live.daemon ? <ToolsView backends={live.daemon.backends} chosen={item} /> : down)}
    </>
  );
}

function App(): VNode {
  const live = useLive();
  const [view, item] = useRoute();
  const counts: Partial<Record<View, number>> = {
    review: live?.waiting.length,
    overview: live?.daemon?.problems.length,
  };
  const info = live?.daemon?.daemon;
  useEffect(() => {
    document.title = `${counts.review ? `(${counts.review}) ` : ""}${titleOf(view)} · rig`;
  }, [counts.review, view]);
  useKeys(Object.fromEntries(VIEWS.map((each, index) => [index + 1, () => location.assign(`#${each}`)])));
  return (
    <>
      <header class="sidebar">
        <div class="brand">
          <img src="icon.svg" alt="" /> rig
        </div>
        <nav aria-label="Views">
          {VIEWS.map((each, index) => (
            <a
              key={each}
              href={`#${each}`}
              aria-current={each === view ? "page" : undefined}
              aria-keyshortcuts={`${index + 1}`}
            >
              <Icon name={each} />
              <span>{titleOf(each)}</span>
              {counts[each] ? <span class={`count ${each}`}>{counts[each]}</span> : <kbd>{index + 1}</kbd>}
            </a>
          ))}
        </nav>
        <div class="foot">
          <ThemeButton />
          <p role="status">
            <span class={`dot ${info ? "good" : "bad"}`} />
            {info ? `rigd ${info.version}` : "Not connected"}
          </p>
        </div>
      </header>
      <main>
        {live?.outage && <Outage text={live.outage} />}
        {live && <Views view={view} item={item} live={live} />}
      </main>
    </>
  );
}

render(<App />, document.body);
