import { useEffect, useState } from "preact/hooks";
import type { LogEntry } from "../common/call-log/format.ts";
import type { WaitingCall } from "../common/waiting-call.ts";
import type { StatusResponse } from "../gen/rig/v1/daemon_pb.ts";
import type { Allowance } from "../gen/rig/v1/oversight_pb.ts";

// The other end is src/cli/ui/routes.ts. Every path is relative, and so carries the token.

export type DaemonState = StatusResponse & { allowances: Allowance[] };

export interface Live {
  readonly canApprove: boolean;
  readonly userHome: string;
  /** Absent while no daemon runs. */
  readonly daemon?: DaemonState;
  readonly waiting: readonly WaitingCall[];
}

type LiveMessage = Omit<Live, "waiting"> & { waiting: string[]; added: WaitingCall[] };

async function request<Value>(path: string, init?: RequestInit): Promise<Value> {
  const response = await fetch(path, init);
  const value = await response.json();
  if (!response.ok) throw new Error(value.message);
  return value;
}

export const post = (path: string, body: object): Promise<unknown> =>
  request(path, { method: "POST", body: JSON.stringify(body) });

/** What the daemon has now. `cut` means that `rigctl ui` no longer answers, so `live` is stale. */
export function useLive(): { live?: Live; cut: boolean } {
  const [live, setLive] = useState<Live>();
  const [cut, setCut] = useState(false);
  useEffect(() => {
    const source = new EventSource("live");
    source.onerror = () => setCut(true);
    source.onmessage = ({ data }) => {
      const { added, waiting, ...state }: LiveMessage = JSON.parse(data);
      setCut(false);
      setLive((before) => {
        const known = new Map([...(before?.waiting ?? []), ...added].map((call) => [call.id, call]));
        return { ...state, waiting: waiting.flatMap((id) => known.get(id) ?? []) };
      });
    };
    return () => source.close();
  }, []);
  return { live, cut };
}

/** The latest entries that match, newest first, kept up to date. Undefined until the first arrive. */
export function useLog(query: string, limit: number): readonly LogEntry[] | undefined {
  const [entries, setEntries] = useState<readonly LogEntry[]>();
  const shown = usePageShown();
  useEffect(() => {
    // A browser has six connections for one host, which hidden tabs must not use up.
    if (!shown) return;
    const source = new EventSource(`log?limit=${limit}&${query}`);
    let kept: LogEntry[] = [];
    source.onopen = () => {
      kept = [];
    };
    source.onmessage = ({ data }) => {
      kept = [...(JSON.parse(data) as LogEntry[]).reverse(), ...kept].slice(0, limit);
      setEntries(kept);
    };
    return () => source.close();
  }, [query, limit, shown]);
  return entries;
}

/** The answer for one path, fetched again when `revision` changes. Never another path's answer. */
export function useFetched<Value>(path: string, revision?: unknown): { value?: Value; failure?: string } {
  const [state, setState] = useState<{ path?: string; value?: Value; failure?: string }>({});
  useEffect(() => {
    const stale = new AbortController();
    request<Value>(path, { signal: stale.signal }).then(
      (value) => setState({ path, value }),
      (error) => stale.signal.aborted || setState({ path, failure: error.message }),
    );
    return () => stale.abort();
  }, [path, revision]);
  return state.path === path ? state : {};
}

function usePageShown(): boolean {
  const [shown, setShown] = useState(!document.hidden);
  useEffect(() => {
    const update = (): void => setShown(!document.hidden);
    document.addEventListener("visibilitychange", update);
    return () => document.removeEventListener("visibilitychange", update);
  }, []);
  return shown;
}
