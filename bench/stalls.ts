// The worst delay that a second agent sees while the first makes a heavy call.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { startMcpServer } from "../test/support/mcp-server.ts";
import { inTestTools, ROOT } from "../test/support/package.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { inSandbox, median, printTable, timed } from "./measure.ts";

const AIM_MS = 50;
const ROUNDS = 3;
const PING_EVERY_MS = 2;
/** No call turns into a job, however slow the machine. */
const CONFIG = { jobAfterMs: 600_000 };
const TSCONFIG = JSON.stringify({ compilerOptions: { strict: true, noEmit: true, module: "preserve", types: [] } });
const QUEUE = "export class Queue {\n  length = 0;\n}\nexport function helper() {\n  return new Queue().length;\n}\n";
const BUNDLES = ["d3/dist/d3.min.js", "katex/dist/katex.min.js", "echarts/dist/echarts.min.js"];

type Call = [label: string, tool: string, input: object, expected: RegExp];

interface Scene {
  /** Fills the project. */
  prepare(box: Sandbox, root: string): unknown;
  calls: Call[];
}

const filesOf = (count: number, text: (index: number) => string): Record<string, string> =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`src/${index % 200}/f${index}.ts`, text(index)]));

const importer = (index: number): string =>
  `import { helper } from "../../queue";\nexport const used${index} = helper();\n`;

const rename = (symbol: string): object => ({ symbol, new_name: "renamed" });

const SCENES: Record<string, Scene> = {
  "three real minified bundles": {
    prepare(_box, root) {
      for (const [index, bundle] of BUNDLES.entries())
        cpSync(inTestTools("bench-bundles/node_modules", bundle), join(root, `vendor/${index}.min.js`));
    },
    calls: [
      ["find_references", "find_references", { symbol: "Queue.length" }, /references? to/],
      ["find_symbol", "find_symbol", { query: "e" }, /symbols matching/],
      ["outline of a bundle", "outline", { file: "vendor/1.min.js" }, /symbols? in/],
    ],
  },
  "a real source file of 9 MB": {
    prepare: (_box, root) =>
      cpSync(inTestTools("bench-bundles/node_modules/typescript/lib/typescript.js"), join(root, "typescript.js")),
    calls: [["find_references", "find_references", { symbol: "Queue.length" }, /references? to/]],
  },
  "a 1 MB line with 20,000 uses": {
    prepare(box, root) {
      const uses = Array.from({ length: 20_000 }, (_, index) => `export function f${index}(a,b){return helper(a)+b}`);
      box.files(root, { "bundle.min.js": `import{helper}from"./queue";${uses.join("")}` });
    },
    calls: [
      ["find_references", "find_references", { symbol: "helper" }, /^20002 references/],
      ["rename_symbol", "rename_symbol", rename("helper"), /^Renamed/],
    ],
  },
  "4,000 users": {
    prepare: (box, root) => box.files(root, filesOf(4000, importer)),
    calls: [["rename_symbol", "rename_symbol", rename("helper"), /^Renamed helper to renamed: 4001 files/]],
  },
  "100,000 files": {
    prepare: (box, root) =>
      box.files(
        root,
        filesOf(100_000, (index) => (index % 1000 ? `export const value${index} = ${index};\n` : importer(index))),
      ),
    calls: [
      ["the first find_references", "find_references", { symbol: "helper" }, /^201 references/],
      ["a mistyped file", "outline", { file: "src/1/f1.tsx" }, /^Error \[not_found\]/],
    ],
  },
  "an HTTP endpoint": {
    async prepare(box) {
      box.configure({ ...CONFIG, endpoints: [{ id: "big", url: (await startMcpServer(box)).url }] });
    },
    calls: [["a 100 MiB result", "big__large", { unit: "0123456789abcde\n", times: 100 * 65_536 }, /in the file/]],
  },
};

async function measure({ prepare, calls }: Scene): Promise<{ call: number; worst: number }[]> {
  return inSandbox(async (box) => {
    const root = box.repository("project", { "tsconfig.json": TSCONFIG, "queue.ts": QUEUE });
    box.configure(CONFIG);
    await prepare(box, root);
    const [agent, other] = [await box.agent({ cwd: root }), await box.agent()];
    const results = [];
    for (const [label, tool, input, expected] of calls) {
      let isOver = false;
      let worst = 0;
      const pinging = (async () => {
        for (; !isOver; await sleep(PING_EVERY_MS)) worst = Math.max(worst, await timed(() => other.request("ping")));
      })();
      const call = await timed(async () => assert.match(await agent.text(tool, input), expected, label));
      // What the call leaves to be cleared away counts too.
      await sleep(500);
      isOver = true;
      await pinging;
      results.push({ call, worst });
    }
    return results;
  });
}

export async function run(): Promise<void> {
  execFileSync("bash", [join(ROOT, "bench", "install-bundles.sh")], { stdio: "inherit" });
  const rows: (string | number)[][] = [];
  for (const [name, scene] of Object.entries(SCENES)) {
    const rounds = [];
    for (let round = 0; round < ROUNDS; round++) rounds.push(await measure(scene));
    for (const [index, [label]] of scene.calls.entries()) {
      const [calls, worsts] = ["call", "worst"].map((key) => rounds.map((round) => round[index][key]));
      const worst = median(worsts);
      rows.push([name, label, median(calls), worst, Math.max(...worsts), worst <= AIM_MS ? "met" : "MISSED"]);
    }
  }
  printTable(
    `A second agent's worst ping during a heavy call (ms, ${ROUNDS} rounds)`,
    ["with", "call", "it takes", "worst ping, median", "highest", `aim: ${AIM_MS}`],
    rows,
  );
}
