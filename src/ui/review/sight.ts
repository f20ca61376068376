import { useLayoutEffect, useState } from "preact/hooks";

const SETTLE_MS = 700;

/** `unseen` is known to be out of sight. */
type Sight = "settling" | "unseen" | "settled";

/**
 * Whether one of the elements has been in sight for a moment since `enabled` became true. A click meant for the last call
 * then cannot answer this one, and nor can one that is made before any code has shown.
 */
export function useSight(elements: () => readonly Element[], enabled: boolean): Sight {
  const [sight, setSight] = useState<Sight>("settling");
  useLayoutEffect(() => {
    setSight("settling");
    if (!enabled) return;
    let timer: ReturnType<typeof setTimeout> | undefined;
    const observer = new IntersectionObserver((changes) => {
      if (!changes.some(({ isIntersecting }) => isIntersecting)) return setSight("unseen");
      observer.disconnect();
      setSight("settling");
      timer = setTimeout(() => setSight("settled"), SETTLE_MS);
    });
    for (const element of elements()) observer.observe(element);
    return () => {
      observer.disconnect();
      clearTimeout(timer);
    };
  }, [enabled]);
  return enabled ? sight : "settling";
}
