import { sandbox } from "../support/fixture.ts";
import { startIde, untilServed } from "../support/jetbrains.ts";
import { startMcpServer } from "../support/mcp-server.ts";

export const EXECUTE = "steroid_execute_code";

export const script = (code, more = {}) => ({ code, reason: "to see", task_id: "t", ...more });

/** An endpoint `a` and an agent. By default the tool `a__echo` is held for review. */
export async function withEndpoint({ env, agent: agentOptions, ...config } = {}) {
  const box = sandbox({ env });
  const server = await startMcpServer(box);
  const policy = { rules: [{ action: "ask", tool: "a__echo" }] };
  const configure = (changes) =>
    box.configure({ endpoints: [{ id: "a", url: server.url }], policy, ...config, ...changes });
  configure();
  const agent = await box.agent(agentOptions);
  await agent.untilListed("a__echo");
  return { box, server, agent, configure };
}

/** GoLand with Steroid, the projects `shop` and `blog`, and an agent in `shop`. */
export async function withIde({ env, agent: agentOptions, ide: ideOptions, ...config } = {}) {
  const box = sandbox({ env, config });
  const [shop, blog] = ["shop", "blog"].map((name) => box.repository(name, { "main.go": "package main\n" }));
  const ide = await startIde(box, { projects: [shop, blog], steroid: "bridge", ...ideOptions });
  const agent = await box.agent({ cwd: shop, ...agentOptions });
  await untilServed(agent, "shop", 2);
  const ran = () => ide.calls(EXECUTE).map(({ input }) => input.code);
  return { box, ide, agent, shop, blog, ran };
}

export const logOf = async (box, ...args) => (await box.rigctlJson(["log", ...args])).entries;

/** The latest logged call of a tool, in full. */
export async function lastCall(box, tool = EXECUTE) {
  const [{ id }] = await logOf(box, "--tool", tool, "-n", "1");
  return box.rigctlJson(["log", id]);
}
