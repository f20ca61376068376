import { useEffect, useState } from "preact/hooks";
import type { PageCall, PageState } from "../common/review/page-state.ts";
import type { StatusResponse } from "../gen/rig/v1/daemon_pb.ts";
import type { Allowance } from "../gen/rig/v1/oversight_pb.ts";

// The other end is src/cli/ui/routes.ts. Every path is relative, and so carries the token.
// Nothing is streamed: all tabs share six connections to a host, and streams would leave none for an answer.

const POLL_MS = 500;
const POLL_TIMEOUT_MS = 10_000;
const CUT_OFF = "`rigctl ui` has stopped, so this page is out of date. Run it again and open its new address.";

export type DaemonState = StatusResponse & { allowances: Allowance[] };

export interface Live extends Omit<PageState<DaemonState>, "waiting" | "added"> {
  readonly waiting: readonly PageCall[];
}

async function request<Value>(path: string, init?: RequestInit): Promise<Value> {
  const response = await fetch(path, init);
  const value = await response.json();
  if (!response.ok) throw new Error(value.message);
  return value;
}

export const post = <Value>(path: string, body: object): Promise<Value> =>
  request(path, { method: "POST", body: JSON.stringify(body) });

async function liveAfter(before: Live | undefined): Promise<Live> {
  const had = before?.waiting ?? [];
  try {
    const path = `live?after=${Math.max(0, ...had.map(({ serial }) => serial))}`;
    const { added, waiting, ...state } = await request<PageState<DaemonState>>(path, {
      signal: AbortSignal.timeout(POLL_TIMEOUT_MS),
    });
    const known = new Map([...had, ...added].map((call) => [call.serial, call]));
    return { ...state, waiting: waiting.flatMap((serial) => known.get(serial) ?? []) };
  } catch {
    return {
      canApprove: true,
      userHome: "",
      logRevision: "",
      ...before,
      waiting: had,
      daemon: undefined,
      outage: CUT_OFF,
    };
  }
}

/** What the daemon has now. It is the same object for as long as nothing changes. */
export function useLive(): Live | undefined {
  const [live, setLive] = useState<Live>();
  useEffect(() => {
    const summary = (state?: Live): string =>
      JSON.stringify({ ...state, waiting: state?.waiting.map(({ serial }) => serial) });
    const poll = async (before?: Live): Promise<void> => {
      const now = await liveAfter(before);
      if (summary(now) !== summary(before)) setLive(now);
      setTimeout(poll, POLL_MS, now);
    };
    poll();
  }, []);
  return live;
}

interface Fetched<Value> {
  /** Never another path's answer. */
  value?: Value;
  failure?: string;
  /** The last answer for any path, for a list that should not blink while it is searched. */
  latest?: Value;
}

/** The answer for one path, fetched again when `revision` changes. */
export function useFetched<Value>(path: string, revision?: unknown): Fetched<Value> {
  const [state, setState] = useState<Fetched<Value> & { path?: string }>({});
  useEffect(() => {
    const stale = new AbortController();
    request<Value>(path, { signal: stale.signal }).then(
      (value) => setState({ path, value }),
      (error) => stale.signal.aborted || setState({ path, failure: error.message }),
    );
    return () => stale.abort();
  }, [path, revision]);
  return { ...(state.path === path && state), latest: state.value };
}
