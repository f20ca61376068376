// The commands that change something, each followed by the one that takes it back.
import assert from "node:assert/strict";
import { once } from "node:events";
import type { TestAgent } from "../test/support/agent.ts";
import { executable } from "../test/support/package.ts";
import { rigctlAtTerminal } from "../test/support/pty.ts";
import type { Sandbox } from "../test/support/sandbox.ts";
import { until } from "../test/support/until.ts";
import { type Figures, inSandbox, median, timed } from "./measure.ts";

const ROUNDS = 5;
const NEED_A_TERMINAL = ["approve", "allow", "trust"];

/** The policy must ask before this tool. */
export const REVIEWED_TOOL = "idle__tool_1";

export function timeChanges(box: Sandbox, agent: TestAgent, url: string, project: string): Promise<Figures> {
  const times = new Map<string, number[]>();
  const note = (label: string, ms: number): unknown => times.set(label, [...(times.get(label) ?? []), ms]);
  const command = async (name: string, ...operands: string[]): Promise<void> => {
    const args = [...name.split(" "), ...operands];
    const work = async (): Promise<void> => {
      const result = await (NEED_A_TERMINAL.includes(name) ? rigctlAtTerminal(box, args) : box.rigctl(args));
      assert.equal(result.code, 0, JSON.stringify(result));
    };
    note(`rigctl ${name}`, await timed(work));
  };
  const answer = async (name: string): Promise<void> => {
    const call = agent.call(REVIEWED_TOOL, { bytes: 1 });
    const { id } = await until("the call waits", async () => (await box.rigctlJson(["review"])).reviews[0]);
    await command(name, id);
    await call;
  };
  const servePage = async (): Promise<void> => {
    const page = box.spawn(process.execPath, [executable("rigctl"), "ui"]);
    note("rigctl ui, until it gives its address", await timed(() => once(page.stdout, "data")));
    page.kill();
  };
  box.files(".", { "servers.json": JSON.stringify({ mcpServers: { imported: { url: `${url}?imported` } } }) });

  return inSandbox(async (far) => {
    const link = ["env", `HOME=${far.home}`, process.execPath, executable("rig-mcp"), "--link"];
    for (let round = 0; round < ROUNDS; round++) {
      await answer("approve");
      await answer("reject");
      await command("allow", REVIEWED_TOOL);
      await command("allow --revoke", "all");
      await command("trust", project);
      await command("trust --revoke", project);
      await command("endpoint add", "second", url);
      await command("endpoint set-url", "second", `${url}?moved`);
      await command("endpoint disconnect", "second");
      await command("endpoint remove", "second");
      await command("endpoint import", "servers.json");
      await command("endpoint remove", "imported");
      await command("remote add", "far", "--command", "--", ...link);
      await command("remote remove", "far");
      await command("share add", project, "--name", "guest");
      await command("share remove", "guest");
      await servePage();
      await command("stop");
      await box.rigctl(["start"]);
    }
    return Object.fromEntries([...times].map(([label, each]) => [label, median(each)]));
  });
}
