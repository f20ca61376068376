import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { TestAgent } from "../test/support/agent.ts";
import { inTestTools } from "../test/support/package.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { type Figures, inSandbox, inTurns, lead, median, printTable, pssMib, samples, timed } from "./measure.ts";

const SYMBOL = "normalizeParams";
const DEFINITION = "v4/core/util.ts";
/** In zod 4.6.7, the declaration included. An answer with fewer does not count. */
const REFERENCES = 135;
const AGENTS = 10;
const ROUNDS = 3;
const CALLS = 30;
const TSCONFIG = { compilerOptions: { strict: true, noEmit: true, module: "preserve", target: "es2022", types: [] } };

type Contestant = "rig" | "cclsp";

/** zod's published sources without their tests, in `copies` folders under one tsconfig.json. */
function createProject(box: Sandbox, copies: number): { root: string; lines: number } {
  const root = box.files("project", { "tsconfig.json": JSON.stringify(TSCONFIG) });
  const filter = (path: string): boolean => !/\/(tests|benchmarks)$/.test(path);
  for (let copy = 0; copy < copies; copy++) {
    cpSync(inTestTools("bench-sources/node_modules/zod/src"), join(root, `zod${copy}`), { recursive: true, filter });
  }
  const sources = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) => file.endsWith(".ts"));
  const lines = sources.reduce((sum, file) => sum + readFileSync(join(root, file), "utf8").split("\n").length - 1, 0);
  return { root: box.repository("project"), lines };
}

/** cclsp gets no answer from TypeScript 7, and a wrong one from the older server unless its syntax server is off. */
function configureCclsp(box: Sandbox, root: string): void {
  const server = {
    extensions: ["ts"],
    command: [inTestTools("typescript-language-server/node_modules/.bin/typescript-language-server"), "--stdio"],
    rootDir: root,
    initializationOptions: { tsserver: { useSyntaxServer: "never" }, disableAutomaticTypingAcquisition: true },
  };
  box.files(".", { "cclsp.json": JSON.stringify({ servers: [server] }) });
}

/** Spawns an agent's server, and resolves once it has given the complete list. Returns a way to ask again. */
async function firstAnswer(contestant: Contestant, box: Sandbox, root: string): Promise<() => Promise<void>> {
  const cclsp = inTestTools("cclsp/node_modules/.bin/cclsp");
  const agent =
    contestant === "rig"
      ? box.shim({ cwd: root })
      : new TestAgent(
          box.spawn(process.execPath, [cclsp], { cwd: root, env: { CCLSP_CONFIG_PATH: box.path("cclsp.json") } }),
        );
  const file = join(root, "zod0", DEFINITION);
  const input =
    contestant === "rig" ? { symbol: SYMBOL } : { file_path: file, symbol_name: SYMBOL, include_declaration: true };
  const ask = async (): Promise<void> => {
    const answer = await agent.text("find_references", input);
    const found = answer.match(/^\S+\.ts:\d+:\d+/gm)?.length;
    if (found !== REFERENCES) throw new Error(`${contestant} found ${found} of ${REFERENCES}: ${answer.slice(0, 300)}`);
  };
  await agent.initialize();
  await ask();
  return ask;
}

function inProject<Value>(work: (box: Sandbox, root: string) => Promise<Value>): Promise<Value> {
  return inSandbox((box) => {
    const { root } = createProject(box, 1);
    configureCclsp(box, root);
    return work(box, root);
  });
}

async function compareWithCclsp(): Promise<void> {
  const speed = await inTurns<Contestant>(ROUNDS, ["rig", "cclsp"], (contestant) =>
    inProject(async (box, root): Promise<Figures> => {
      let ask = async (): Promise<void> => {};
      const first = await timed(async () => {
        ask = await firstAnswer(contestant, box, root);
      });
      return { first, warm: median(await samples(CALLS, ask)) };
    }),
  );
  const memory = await inTurns<Contestant>(1, ["rig", "cclsp"], (contestant) =>
    inProject(async (box, root) => {
      for (let agents = 0; agents < AGENTS; agents++) await firstAnswer(contestant, box, root);
      return { pss: pssMib(box) };
    }),
  );
  const row = (label: string, all: typeof speed, key: string, target?: number): (string | number)[] => {
    const [ours, theirs] = [all.rig[key] as number, all.cclsp[key] as number];
    return [label, ours, theirs, target ? lead(theirs / ours, target) : `${(theirs / ours).toFixed(1)}x`];
  };
  printTable(
    `References to ${SYMBOL} in zod's sources`,
    ["", "rig", "cclsp", "lead"],
    [
      row("Spawn to first complete answer, no daemon running (ms)", speed, "first", 10),
      row("The same call again (ms)", speed, "warm"),
      row(`Memory of ${AGENTS} agents, all processes (PSS, MiB)`, memory, "pss", 10),
    ],
  );
}

/** The milliseconds of each tool, by label. */
function timeTools(copies: number): Promise<{ lines: number; times: Map<string, number> }> {
  return inSandbox(async (box) => {
    const { root, lines } = createProject(box, copies);
    const file = `zod0/${DEFINITION}`;
    const symbol = { symbol: SYMBOL, file };
    const unimported = "zod0/v4/core/unimported.ts";
    box.files(root, { [unimported]: "export const all = prefixIssues(0, []);\n" });
    const action = { file: unimported, line: 1 };
    const agent = await box.agent({ cwd: root });
    const call = async (tool: string, input: object, expected = /^(?!Error|INCOMPLETE)/): Promise<string> => {
      const answer = await agent.text(tool, input);
      if (!expected.test(answer)) throw new Error(`${tool}: ${answer.slice(0, 300)}`);
      return answer;
    };
    const times = new Map([["First answer, daemon running", await timed(() => call("find_references", symbol))]]);
    const title = (await call("list_code_actions", action)).split("\n")[1];
    const warm = async (label: string, work: (index: number) => unknown): Promise<unknown> =>
      times.set(label, median(await samples(CALLS, work)));
    for (const [tool, input] of Object.entries({
      find_definition: symbol,
      find_references: symbol,
      find_implementations: { symbol: "ZodType._parse", file: "zod0/v3/types.ts" },
      describe_symbol: symbol,
      call_hierarchy: symbol,
      find_symbol: { query: "normalizeP" },
      outline: { file },
      diagnostics: { file },
      list_code_actions: action,
      rename_symbol: { ...symbol, new_name: "tidyParams", dry_run: true },
      apply_code_action: { ...action, title, dry_run: true },
      format_file: { file, dry_run: true },
    })) {
      await warm(tool, () => call(tool, input));
    }
    await warm("find_references right after an edit", (index) => {
      box.files(root, { [unimported]: `export const edit = ${index};\n` });
      return call("find_references", symbol);
    });
    // This call is refused just after the check, so it costs the round trip and the check alone.
    await warm("Round trip with the freshness check alone", () =>
      call("find_definition", { symbol: SYMBOL, line: 1 }, /without its file/),
    );
    return { lines, times };
  });
}

export async function run(): Promise<void> {
  await compareWithCclsp();
  const [small, large] = [await timeTools(1), await timeTools(10)];
  printTable(
    "Each code tool (ms, the median of warm calls; edits as dry runs)",
    ["", `${small.lines} lines`, `${large.lines} lines`],
    [...small.times].map(([label, ms]) => [label, ms, large.times.get(label) as number]),
  );
}
