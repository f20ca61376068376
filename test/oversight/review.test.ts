import { expect, test } from "vitest";
import { approveWaiting, untilWaiting } from "../support/review.ts";
import { withEndpoint } from "./setting.ts";

test("a held call reaches its server only after approval, which needs a terminal", async () => {
  const { box, server, agent } = await withEndpoint();
  const input = { code: "one\ntwo", reason: "to see", depth: 2 };
  const result = agent.text("a__echo", input);
  const [call] = await untilWaiting(box);
  expect(call).toMatchObject({
    agent: "test-agent",
    tool: "a__echo",
    reason: "to see",
    code: "one\ntwo",
    arguments: input,
  });

  const piped = await box.rigctl(["approve", call.id]);
  expect(piped.code).toBe(1);
  expect(piped.stderr).toContain("needs a terminal");
  expect(server.calls("echo")).toEqual([]);

  await approveWaiting(box);
  expect(await result).toBe(`server ${JSON.stringify(input)}`);
  expect(server.calls("echo")).toHaveLength(1);
});
