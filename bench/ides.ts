import assert from "node:assert/strict";
import { installIde } from "../test/support/jetbrains.ts";
import { inSandbox, median, printTable, samples, timed } from "./measure.ts";

const ROUNDS = 9;

/** What rig adds to the start of an IDE, which here is the double: its own start is the first row. */
export async function run(): Promise<void> {
  await inSandbox(async (box) => {
    const ide = installIde(box, { movingPort: true });
    box.configure({ ides: { paths: [ide.folder], onlyPaths: true, crashLoopLimit: ROUNDS } });
    const shop = box.files("shop");
    const agent = await box.agent({ env: { DISPLAY: ":4711" } });
    const read = (): Promise<unknown> => agent.json("get_project_modules", { project_name: shop });
    const afterKills = async (work: () => unknown): Promise<number> => {
      const times: number[] = [];
      for (let round = 0; round < ROUNDS; round++) {
        await ide.kill();
        times.push(await timed(work));
      }
      return median(times);
    };
    await ide.start([shop]);
    await agent.untilListed("get_project_modules");
    const open = (path: string): Promise<unknown> => agent.call("open_project", { path });
    const command = async (...args: string[]): Promise<void> => assert.equal((await box.rigctl(args)).code, 0);
    printTable(
      "Launching",
      ["", "median ms"],
      [
        ["the IDE started by hand, until it serves", await afterKills(() => ide.start([shop]))],
        ["a call after a crash, until its answer", await afterKills(read)],
        ["open_project, in the running IDE", median(await samples(ROUNDS, (index) => open(box.files(`new-${index}`))))],
        ["open_project, already open", median(await samples(ROUNDS, () => open(shop)))],
        ["rigctl open, already open", median(await samples(ROUNDS, () => command("open", shop)))],
        ["rigctl close, once", await timed(() => command("close", "--force"))],
      ],
    );
  });
}
