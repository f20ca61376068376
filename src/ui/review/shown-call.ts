import { useLayoutEffect, useRef, useState } from "preact/hooks";
import type { PageCall } from "../../common/review/page-state.ts";
import { useStored } from "../stored.ts";

export interface Shown {
  /** It stays after it has left the queue. */
  readonly call?: PageCall;
  readonly waits: boolean;
  /** Changes each time that a call is opened. */
  readonly opening: number;
  open(call: PageCall | undefined): void;
}

/** The call on the card. Only `open` replaces it, so no key or click can land on a call that took its place. */
export function useShownCall(waiting: readonly PageCall[], active: boolean): Shown {
  const [pinned, pin] = useStored<PageCall | undefined>("shown call", undefined);
  const [opening, setOpening] = useState(0);
  // A twin that waited beside it is another call, not this one come back.
  const beside = useRef<readonly PageCall[]>([]);
  const alike = waiting.filter((call) => call.fingerprint === pinned?.fingerprint && call.backend === pinned.backend);
  const found = pinned
    ? (alike.find(({ id }) => id === pinned.id) ?? alike.find((call) => !beside.current.includes(call)))
    : waiting[0];
  useLayoutEffect(() => {
    if (!found) return;
    beside.current = waiting;
    if (found !== pinned && (pinned || active)) pin(found);
  });
  const open = (call: PageCall | undefined): void => {
    pin(call);
    setOpening((count) => count + 1);
  };
  return { call: found ?? pinned, waits: found !== undefined, opening, open };
}
