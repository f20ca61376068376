import { describe, expect, test } from "vitest";
import { ABSENCES, setUpFromCopy } from "../setup/absences.ts";
import { sandbox } from "../support/fixture.ts";
import { CLIENT_NAMES, callThrough, pathWithClients } from "./clients/clients.ts";

describe.each(Object.keys(ABSENCES))("with %s", (absence) => {
  test.each(CLIENT_NAMES)("%s starts, and its model learns that rig is missing", async (client) => {
    const box = sandbox();
    await setUpFromCopy(box, { PATH: pathWithClients() });
    const cause = ABSENCES[absence](box);
    expect((await callThrough(box, client, "rig_is_missing", {})).result).toContain(`rig is missing: ${cause}`);
  });
});

test.each(CLIENT_NAMES)("with a daemon that cannot start, %s starts, and its model learns why", async (client) => {
  const box = sandbox();
  await setUpFromCopy(box, { PATH: pathWithClients() });
  box.files(".rig/state", { "registry.json": '{"version":2}' });
  expect((await callThrough(box, client, "list_projects", {})).result).toMatch(/did not start.*has format 2/s);
});
