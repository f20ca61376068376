import { existsSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { snapshot } from "../setup/user.ts";
import { sandbox } from "../support/fixture.ts";
import { executable } from "../support/package.ts";
import { until } from "../support/until.ts";
import { CLIENT_NAMES, callThrough, pathWithClients, registerByHand, runClient } from "./clients/clients.ts";

const SHOP = {
  "tsconfig.json": "{}",
  "price.ts": "export function total(cents: number) {\n  return cents;\n}\n",
  "cart.ts": 'import { total as sum } from "./price";\n\n// total is only named here\nexport const due = sum(3);\n',
  "other.ts": 'export const label = "total";\n',
};

/** grep would miss the call through the alias, and would find the comment and the string. */
async function expectReferences(box, client, cwd) {
  const seen = await callThrough(box, client, "find_references", { symbol: "total" }, { cwd });
  expect(seen.result).toContain("cart.ts:4:20: export const due = sum(3);");
  expect(seen.result).not.toMatch(/cart\.ts:3|other\.ts|INCOMPLETE/);
  return seen;
}

test.each(CLIENT_NAMES)("%s gets the references, and the daemon that it started outlives it", async (client) => {
  const box = sandbox();
  registerByHand(box, client);
  await expectReferences(box, client, box.repository("shop", SHOP));
  await until("its shim has left", async () => (await box.rigctlJson(["status"])).agents.length === 0);
  expect(box.daemonLog().match(/"msg":"(started|stopping)"/g)).toEqual(['"msg":"started"']);
});

describe("rigctl setup --yes", () => {
  const setUp = (box, ...args) => box.rigctlJson(["setup", "--yes", ...args], { env: { PATH: pathWithClients() } });

  test("is all that the five clients need in a fresh home, also run twice, and can be undone after they have run", async () => {
    const box = sandbox();
    const cwd = box.repository("shop", SHOP);
    const fresh = snapshot(box);
    await setUp(box);
    await setUp(box, "--undo");
    expect(snapshot(box)).toEqual(fresh);

    for (const round of [1, 2]) {
      expect((await setUp(box)).changes.length > 0).toBe(round === 1);
      for (const client of CLIENT_NAMES) {
        await box.rigctl(["stop"]);
        const { routes, requests } = await expectReferences(box, client, cwd);
        expect(routes).toEqual([client === "codex" ? "script" : "direct"]);
        // Codex gives its model a skill's path, and the others its description.
        const skill = client === "codex" ? "rig/SKILL.md" : "Use it instead of grep to find a symbol";
        expect(requests[0].includes(skill), `${client} offers the skill`).toBe(true);
      }
    }

    await setUp(box, "--undo");
    // The clients have since written to their own files.
    const left = Object.entries(snapshot(box)).filter(([path]) => /^[^/]*(\/[^/]*){0,2}\.(jsonc?|toml)$/.test(path));
    expect(left.filter(([, content]) => content.includes("rig-mcp"))).toEqual([]);
    expect(JSON.parse(box.read(".claude.json"))).not.toEqual({});
    expect(existsSync(box.path(".agents"))).toBe(false);
  });

  test.each([
    ["claude", ".claude.json", { alwaysLoad: false }, ["search", "direct"]],
    ["pi", ".pi/agent/mcp.json", { exposure: "codemode" }, ["script"]],
  ])(
    "keeps %s working for a user who prefers its tools to be loaded on demand",
    async (client, file, choice, routes) => {
      const box = sandbox();
      box.files(".", { [file]: JSON.stringify({ mcpServers: { rig: { command: "rig-mcp", ...choice } } }) });
      await setUp(box);
      expect((await expectReferences(box, client, box.repository("shop", SHOP))).routes).toEqual(routes);
    },
  );

  test("gives the bytes back that each client's own `mcp add` wrote", async () => {
    const box = sandbox();
    for (const client of CLIENT_NAMES) {
      const scope = ["claude", "gemini"].includes(client) ? ["--scope", "user"] : [];
      const command = client === "gemini" ? ["true"] : ["--", "true"];
      expect(await runClient(box, client, ["mcp", "add", ...scope, "other", ...command])).toMatchObject({ code: 0 });
    }
    const original = snapshot(box);
    await setUp(box);
    await setUp(box);
    await setUp(box, "--undo");
    expect(snapshot(box)).toEqual(original);
  });
});

test("inside Codex's own sandbox, doctor blames the sandbox and nothing else", async () => {
  const box = sandbox();
  await box.rigctl(["setup", "codex", "--yes"]);
  // Its shell tool gives a command real pipes, which a child of Node does not get.
  const piped = ["sh", "-c", '"$@" | cat', "sh", process.execPath, executable("rigctl"), "doctor"];
  const { stdout } = await runClient(box, "codex", ["sandbox", "--", ...piped]);
  expect(stdout).toMatch(/FAIL +Daemon.*\n.*may not use it.*\n.*A sandbox such as Codex's shell/);
  expect(stdout).toContain("\n1 problem.");
});
