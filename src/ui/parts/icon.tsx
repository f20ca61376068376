import type { VNode } from "preact";

const PATHS = {
  review: "M10 2.5 4 5v4.5c0 3.7 2.4 6.6 6 8 3.6-1.4 6-4.3 6-8V5zM7.5 10l2 2 3.2-3.8",
  log: "M7.5 5h9M7.5 10h9M7.5 15h9M3.5 5h.5M3.5 10h.5M3.5 15h.5",
  overview: "M2.5 10.5h3.5l2.5-6 3 11 2.5-5h3.5",
  tools: "m7 6-4 4 4 4M13 6l4 4-4 4",
  theme: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14v14M10 7h6M10 10h7M10 13h6",
  close: "m5 5 10 10M15 5 5 15",
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }): VNode {
  return (
    <svg class="icon" viewBox="0 0 20 20" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
