import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { CLIENT_NAMES, callThrough, registerByHand } from "./clients/clients.ts";

test.each(CLIENT_NAMES)("%s gets an answer through rig, and the daemon that it started outlives it", async (client) => {
  const box = sandbox();
  const cwd = box.repository("shop");
  registerByHand(box, client);
  const { result } = await callThrough(box, client, "list_projects", {}, { cwd });
  expect(result).toContain(cwd);
  expect(box.daemonPids()).toHaveLength(1);
});
