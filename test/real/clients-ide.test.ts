import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startIde } from "../support/jetbrains.ts";
import { CLIENT_NAMES, callThrough, registerByHand } from "./clients/clients.ts";

/** Two generations and Steroid on one checkout. An agent has met them before, as on any day but the first. */
async function workstation(client) {
  const box = sandbox();
  const cwd = box.repository("shop", { "pay.go": "func pay() {}\n" });
  const old = await startIde(box, { product: "rubymine", version: "2025.3", projects: [cwd] });
  await startIde(box, { version: "2027.1", steroid: "bridge", projects: [box.files("blog"), cwd] });
  const agent = await box.agent();
  for (const tool of ["search_in_files_by_text", "build_project", "steroid_execute_code"])
    await agent.untilListed(tool);
  await agent.close();
  await box.killDaemon();
  registerByHand(box, client);
  return { box, cwd, old };
}

test.each(CLIENT_NAMES)(
  "%s lists the merged tools, and gets a result that breaks its own outputSchema",
  async (client) => {
    const { box, cwd, old } = await workstation(client);
    const { result, requests, routes } = await callThrough(
      box,
      client,
      "search_in_files_by_text",
      { searchText: "pay" },
      { cwd },
    );
    expect(result).toContain("func pay() {}");
    expect(old.calls()).toMatchObject([{ name: "search_in_files_by_text", project: cwd }]);
    // The first has an enum without a type, and the second differs between the IDEs.
    const merged = ["execute_terminal_command", "reformat_file", "build_project", "steroid_execute_code"];
    if (routes[0] === "script") {
      // Codex shows its model no names, and lets a script call only what it has listed. This is the other IDE's.
      expect((await callThrough(box, client, "build_project", {}, { cwd })).result).toContain("isSuccess");
    } else {
      for (const tool of merged) expect(requests[0]).toContain(tool);
    }
  },
);

test.each(CLIENT_NAMES)("%s shows its model an IDE's error that has structuredContent", async (client) => {
  const { box, cwd, old } = await workstation(client);
  const error = {
    content: [{ type: "text", text: "The module list is locked" }],
    structuredContent: { projects: [] },
    isError: true,
  };
  await old.script("get_project_modules", { result: error });
  const { result } = await callThrough(box, client, "get_project_modules", { project_name: "shop:rubymine" }, { cwd });
  expect(result).toContain("The module list is locked");
});
