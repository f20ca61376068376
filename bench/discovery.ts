import { PRODUCTS } from "../test/doubles/jetbrains/products.ts";
import { startIde, untilServed } from "../test/support/jetbrains.ts";
import { executable } from "../test/support/package.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { until } from "../test/support/until.ts";
import { type Figures, inSandbox, inTurns, median, percentile, printTable, samples, timed } from "./measure.ts";
import { resultOf, WireClient } from "./wire-client.ts";

const SIZES = { "3 IDEs, 10 projects": [3, 10], "10 IDEs, 100 projects": [10, 100] } as const;
type Size = keyof typeof SIZES;

const ROUNDS = 5;
const CALLS = 4000;
const OPENINGS = 3;
/** Every call goes to the first IDE, so that only rig's share of the work differs between the sizes. */
const VERSIONS = ["2026.2", "2027.1", "2025.3"];

async function measure(box: Sandbox, [ideCount, projectCount]: readonly [number, number]): Promise<Figures> {
  const paths = Array.from({ length: projectCount }, (_, index) => box.files(`work/p${index}`));
  const ides = await Promise.all(
    Object.keys(PRODUCTS)
      .slice(0, ideCount)
      .map((product, at) => {
        const projects = paths.filter((_, index) => index % ideCount === at);
        return startIde(box, { product, version: VERSIONS[at % VERSIONS.length], projects });
      }),
  );
  const client = new WireClient(box.spawn(process.execPath, [executable("rig-mcp")]));
  const call = (): Promise<Buffer[]> =>
    client.request("tools/call", { name: "get_project_modules", arguments: { project_name: "p0" } });
  const succeeds = async (): Promise<boolean> => !resultOf(await call()).isError;
  const cold = await timed(async () => {
    await client.begin();
    await until("the first project answers", succeeds);
  });
  const agent = await box.agent();
  for (const index of paths.keys()) await untilServed(agent, `p${index}`);

  await samples(CALLS, call);
  const calls = await samples(CALLS, call);
  if (!(await succeeds())) throw new Error("The timed call fails.");

  const shows = async (at: number): Promise<number> => {
    const times = await samples(OPENINGS, async (index) => {
      await ides[at].open(box.files(`new/n${at}-${index}`));
      await untilServed(agent, `n${at}-${index}`);
    });
    return Math.max(...times);
  };
  return { cold, p50: median(calls), p99: percentile(calls, 0.99), polled: await shows(0), watched: await shows(1) };
}

export async function run(): Promise<void> {
  const sizes = Object.keys(SIZES) as [Size, Size];
  const figures = await inTurns(ROUNDS, sizes, (size) => inSandbox((box) => measure(box, SIZES[size])));
  const row = (title: string, key: string): (string | number)[] => {
    const [small, large] = sizes.map((size) => figures[size][key] as number) as [number, number];
    return [title, small, large, large / small];
  };
  printTable(
    "A discovered route, to doubles of the IDEs (ms)",
    ["", ...sizes, "ratio"],
    [
      row("A call, median", "p50"),
      row("A call, 99th percentile", "p99"),
      row("From no daemon to an IDE's first answer", "cold"),
      row("An opened project shows, by polling (slowest)", "polled"),
      row("An opened project shows, by its instance file (slowest)", "watched"),
    ],
  );
}
