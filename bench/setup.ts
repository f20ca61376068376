// What the launcher adds to the shim's start, and how long the way from install to first answer is.
import { TestAgent } from "../test/support/agent.ts";
import { executable } from "../test/support/package.ts";
import { inSandbox, inTurns, printTable, timed } from "./measure.ts";

const ROUNDS = 40;

export async function run(): Promise<void> {
  await inSandbox(async (box) => {
    const succeed = async (...args: string[]): Promise<void> => {
      const { code, stdout, stderr } = await box.rigctl(args);
      if (code !== 0) throw new Error(stdout + stderr);
    };
    const setUp = (): Promise<void> => succeed("setup", "--yes", "claude", "codex", "gemini", "opencode", "pi");
    printTable(
      "Setup for five agents",
      ["", "ms"],
      [
        ["rigctl setup --yes, no daemon running", await timed(setUp)],
        ["the same again", await timed(setUp)],
        ["rigctl doctor", await timed(() => succeed("doctor"))],
      ],
    );

    const starts = {
      "node rig-mcp.cjs": () => box.spawn(process.execPath, [executable("rig-mcp")]),
      "the launcher": () => box.spawn(box.path(".rig/bin/rig-mcp")),
    };
    const figures = await inTurns(ROUNDS, Object.keys(starts) as (keyof typeof starts)[], async (name) => {
      let agent: TestAgent | undefined;
      const ms = await timed(async () => {
        agent = await new TestAgent(starts[name]()).initialize();
        await agent.tools();
      });
      await agent?.close();
      return { ms };
    });
    printTable(
      "Spawn to tool list, daemon up",
      ["through", "median ms"],
      Object.entries(figures).map(([name, { ms }]) => [name, ms as number]),
    );
  });
}
