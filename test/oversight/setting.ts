import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";

export const ASK_FOR_RUN = { rules: [{ action: "ask", tool: "a__echo" }] };

/** An endpoint `a` and an agent. By default its tool `a__echo` is held for review. */
export async function withEndpoint({ policy = ASK_FOR_RUN, env, agent: agentOptions, ...config } = {}) {
  const box = sandbox({ env });
  const server = await startMcpServer(box);
  const configure = (changes) =>
    box.configure({ endpoints: [{ id: "a", url: server.url }], policy, ...config, ...changes });
  configure();
  const agent = await box.agent(agentOptions);
  await agent.untilListed("a__echo");
  return { box, server, agent, configure };
}
