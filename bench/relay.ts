// rig beside the two best published relays, all in front of one server that does no work.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { doubleScript, executable, inTestTools, ROOT } from "../test/support/package.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import {
  type Figures,
  inSandbox,
  inTurns,
  lead,
  median,
  percentile,
  printTable,
  pssMib,
  samples,
  timed,
} from "./measure.ts";
import { resultOf, WireClient } from "./wire-client.ts";

const ROUNDS = Number(process.env.ROUNDS ?? 7);
const PEERS = ["mcp-remote", "supergateway"] as const;
type Contestant = "rig" | (typeof PEERS)[number];

const MEASURES: [key: string, label: string, target: number, higherIsBetter?: boolean][] = [
  ["warmStart", "spawn to tool list, daemon up (ms)", 8],
  ["coldStart", "the same with no daemon running (ms)", 1.5],
  ["memory", "PSS for ten agents, daemon included (MiB)", 3.5],
  ["throughput", "calls per second, 32 in flight", 2, true],
  ["p99", "latency, p99 (ms)", 2],
  ["p50", "latency, median (ms)", 1.5],
  ["oneMb", "1 MB result (ms)", 2],
  ["fiveMb", "5 MB result (ms)", 2],
];

function commandLine(contestant: Contestant, url: string): string[] {
  if (contestant === "rig") return [executable("rig-mcp")];
  const script = inTestTools("relay-peers", "node_modules", ".bin", contestant);
  return contestant === "mcp-remote"
    ? [script, url, "--transport", "http-only", "--no-oauth", "--silent"]
    : [script, "--streamableHttp", url, "--logLevel", "none"];
}

async function measure(box: Sandbox, contestant: Contestant, url: string): Promise<Figures> {
  box.configure({ endpoints: [{ id: "idle", url }] });
  const name = contestant === "rig" ? "idle__fill" : "fill";
  const clients: WireClient[] = [];
  const start = async (): Promise<number> => {
    let list: Buffer[] = [];
    const took = await timed(async () => {
      const client = new WireClient(box.spawn(process.execPath, commandLine(contestant, url)));
      clients.push(client);
      list = await client.begin();
    });
    assert(
      resultOf(list).tools.some((tool) => tool.name === name),
      `${contestant} does not list ${name}`,
    );
    return took;
  };
  const call = (client: WireClient, bytes: number): Promise<Buffer[]> =>
    client.request("tools/call", { name, arguments: { bytes } });

  const coldStart = await start();
  const starts: number[] = [];
  const bareNode: number[] = [];
  while (clients.length < 10) {
    bareNode.push(await timed(() => once(box.spawn(process.execPath, ["-e", "0"]), "exit")));
    starts.push(await start());
  }
  for (const client of clients) await samples(20, () => call(client, 100));
  const memory = pssMib(box);

  const [first, ...others] = clients as [WireClient, ...WireClient[]];
  await Promise.all(others.map(({ child }) => child.kill("SIGKILL") && once(child, "exit")));
  const flood = (each: number): Promise<unknown> =>
    Promise.all(Array.from({ length: 32 }, () => samples(each, () => call(first, 100))));
  await flood(100);
  const throughput = (32 * 150 * 1000) / (await timed(() => flood(150)));
  const latencies = await samples(2000, () => call(first, 100));
  const large = async (bytes: number): Promise<number> => median(await samples(11, () => call(first, bytes)));
  const [oneMb, fiveMb] = [await large(1e6), await large(5e6)];
  for (const bytes of [100, 1e6, 5e6]) assert.equal(resultOf(await call(first, bytes)).content[0].text.length, bytes);
  const [p50, p99] = [median(latencies), percentile(latencies, 0.99)];
  return {
    coldStart,
    warmStart: median(starts),
    bareNode: median(bareNode),
    memory,
    throughput,
    p50,
    p99,
    oneMb,
    fiveMb,
  };
}

export async function run(): Promise<void> {
  execFileSync("bash", [join(ROOT, "bench", "install-peers.sh")], { stdio: "inherit" });
  const figures = await inSandbox(async (serverBox) => {
    const server = serverBox.spawn(process.execPath, [doubleScript("idle-server")]);
    const url = `http://127.0.0.1:${Number((await once(server.stdout, "data"))[0])}/mcp`;
    return inTurns<Contestant>(ROUNDS, ["rig", ...PEERS], (contestant) =>
      inSandbox((box) => measure(box, contestant, url)),
    );
  });
  const rows = MEASURES.map(([key, label, target, higherIsBetter]) => {
    const ours = figures.rig[key] as number;
    const theirs = PEERS.map((peer) => figures[peer][key] as number);
    return [
      label,
      ours,
      ...theirs,
      lead(higherIsBetter ? ours / Math.max(...theirs) : Math.min(...theirs) / ours, target),
    ];
  });
  printTable(
    `The relay (medians of ${ROUNDS} rounds; policy and call log on)`,
    ["measure", "rig", ...PEERS, "lead (target)"],
    rows,
  );
  const { warmStart = 0, bareNode = 0 } = figures.rig;
  console.log(
    `\n\`node -e 0\` takes ${bareNode.toFixed(1)} ms; the tool list comes ${(warmStart - bareNode).toFixed(1)} ms later (target: 15).`,
  );
}
