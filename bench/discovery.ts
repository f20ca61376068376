import { PRODUCTS } from "../test/doubles/jetbrains/products.ts";
import { startIde, untilServed } from "../test/support/jetbrains.ts";
import { executable } from "../test/support/package.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { until } from "../test/support/until.ts";
import { inSandbox, median, percentile, printTable, samples, timed } from "./measure.ts";
import { resultOf, WireClient } from "./wire-client.ts";

const SIZES = [
  { ides: 3, projects: 10 },
  { ides: 10, projects: 100 },
] as const;

const TURNS = 300;
const WARM_UP_TURNS = 100;
const CALLS_A_TURN = 50;
const OPENINGS = 5;
/** Every timed call goes to the first IDE, so that only rig's share of the work differs between the sizes. */
const VERSIONS = ["2026.2", "2027.1", "2025.3"];

interface Workstation {
  readonly coldMs: number;
  call(): Promise<Buffer[]>;
  /** The longest that a project opened in this IDE takes to show. */
  showsMs(ide: number): Promise<number>;
}

async function workstation(box: Sandbox, size: (typeof SIZES)[number]): Promise<Workstation> {
  const paths = Array.from({ length: size.projects }, (_, index) => box.files(`work/p${index}`));
  const ides = await Promise.all(
    Object.keys(PRODUCTS)
      .slice(0, size.ides)
      .map((product, at) => {
        const projects = paths.filter((_, index) => index % size.ides === at);
        return startIde(box, { product, version: VERSIONS[at % VERSIONS.length], projects });
      }),
  );
  const client = new WireClient(box.spawn(process.execPath, [executable("rig-mcp")]));
  const call = (): Promise<Buffer[]> =>
    client.request("tools/call", { name: "get_project_modules", arguments: { project_name: "p0" } });
  const coldMs = await timed(async () => {
    await client.begin();
    await until("the first project answers", async () => !resultOf(await call()).isError);
  });
  const agent = await box.agent();
  for (const at of ides.keys()) await untilServed(agent, `p${at}`);
  const showsMs = async (at: number): Promise<number> => {
    const times = await samples(OPENINGS, async (index) => {
      await ides[at].open(box.files(`new/n${at}-${index}`));
      await untilServed(agent, `n${at}-${index}`);
    });
    return Math.max(...times);
  };
  return { coldMs, call, showsMs };
}

async function compare(small: Workstation, large: Workstation): Promise<void> {
  // Short turns, so that both sizes meet the same machine.
  const times = new Map([small, large].map((station): [Workstation, number[]] => [station, []]));
  for (let turn = 0; turn < TURNS; turn++) {
    for (const [station, all] of times) {
      const taken = await samples(CALLS_A_TURN, station.call);
      if (resultOf(await station.call()).isError) throw new Error("The timed call fails.");
      if (turn >= WARM_UP_TURNS) all.push(...taken);
    }
  }
  const row = async (
    title: string,
    figure: (station: Workstation) => number | Promise<number>,
  ): Promise<(string | number)[]> => {
    const [first, second] = [await figure(small), await figure(large)];
    return [title, first, second, second / first];
  };
  printTable(
    "A discovered route, to doubles of the IDEs (ms)",
    ["", ...SIZES.map(({ ides, projects }) => `${ides} IDEs, ${projects} projects`), "ratio"],
    [
      await row("A call, median", (station) => median(times.get(station) ?? [])),
      await row("A call, 99th percentile", (station) => percentile(times.get(station) ?? [], 0.99)),
      await row("From no daemon to an IDE's first answer (one run)", ({ coldMs }) => coldMs),
      await row("An opened project shows, by polling (slowest)", (station) => station.showsMs(0)),
      await row("An opened project shows, by its instance file (slowest)", (station) => station.showsMs(1)),
    ],
  );
}

export async function run(): Promise<void> {
  await inSandbox((first) =>
    inSandbox(async (second) => compare(await workstation(first, SIZES[0]), await workstation(second, SIZES[1]))),
  );
}
