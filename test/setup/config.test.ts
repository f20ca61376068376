import { lstatSync, symlinkSync, writeFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer, stdioServer } from "../support/mcp-server.ts";
import { until } from "../support/until.ts";

/** Nothing is ever listening on port 0. */
const NOWHERE = "http://127.0.0.1:0/mcp";

const endpointIds = async (box) => (await box.rigctlJson(["endpoint", "list"])).endpoints.map(({ id }) => id);

async function configFault(box) {
  return (await box.rigctlJson(["status"])).problems.find(({ code }) => code === "config_invalid")?.message;
}

describe("config.json", () => {
  test("is read as people save it, and edited in the same manner", async () => {
    const box = sandbox();
    const text = `\uFEFF// mine\r\n{\r\n\t"endpoints": [\r\n\t\t{ "id": "a", "url": "${NOWHERE}" }, // why\r\n\t],\r\n}\r\n`;
    box.files("dotfiles", { "rig.json": text });
    symlinkSync("../dotfiles/rig.json", `${box.files(".rig")}/config.json`);
    expect(await endpointIds(box)).toEqual(["a"]);

    await box.rigctl(["endpoint", "add", "b", NOWHERE]);
    expect(box.read("dotfiles/rig.json")).toBe(
      text.replace("// why", `// why\r\n\t\t{\r\n\t\t\t"id": "b",\r\n\t\t\t"url": "${NOWHERE}"\r\n\t\t},`),
    );
    await box.rigctl(["endpoint", "remove", "b"]);
    expect(box.read("dotfiles/rig.json")).toBe(text);
    expect(lstatSync(box.path(".rig/config.json")).isSymbolicLink()).toBe(true);

    writeFileSync(box.path("dotfiles/rig.json"), "");
    await until("the emptied file is loaded", async () => (await endpointIds(box)).length === 0);
  });

  test("keeps its last good settings through a broken edit and a restart, and names the fault", async () => {
    const box = sandbox();
    const server = await startMcpServer(box);
    const endpoints = [{ id: "a", url: server.url }];
    box.configure({ endpoints, policy: { rules: [{ action: "deny", tool: "a__reply" }] } });
    const agent = await box.agent();
    await agent.untilListed("a__echo");

    const faults = [
      ['{\n"endpoints": [\n}', ":3: not valid JSON (value expected)."],
      ['{\n\n"endpionts": []}', ':3: unknown key "endpionts". Did you mean "endpoints"?'],
      [
        '{"policy": {"rules": [\n{"acton": "deny"}]}}',
        ':2: unknown key "policy.rules[0].acton". Did you mean "action"?',
      ],
      ['{"policy": {},\n"policy": {}}', ':2: "policy" is given twice.'],
      ['{\n"maxTools": "80"}', ":2: maxTools: Invalid input: expected number, received string."],
      ['{"version": 2}', ":1: version: must be the number 1; a higher one needs a newer rig."],
      [
        `{"endpoints": [{"id": "a", "url": "${NOWHERE}",\n"headers": {"X": "s3cret\\n"}}]}`,
        ":2: endpoints[0].headers.X: is not a valid header value.",
      ],
    ];
    for (const [text, cause] of faults) {
      box.configure(text);
      await until(cause, async () => (await configFault(box)) === box.path(".rig/config.json") + cause);
    }
    const broken = box.read(".rig/config.json");
    expect((await box.rigctl(["endpoint", "add", "b", NOWHERE])).stderr).toContain("Error [invalid_file]");
    expect(box.read(".rig/config.json")).toBe(broken);

    await box.rigctl(["restart"]);
    await agent.untilListed("a__echo");
    expect(await agent.text("a__echo")).toBe("server {}");
    expect(await agent.text("a__reply")).toContain("Error [denied]");

    box.configure({ endpoints: [{ id: "b", url: server.url }] });
    await agent.untilListed("b__echo");
    expect(await configFault(box)).toBeUndefined();
  });
});

describe("rigctl endpoint import", () => {
  async function imported(box, content, options = {}) {
    box.files("from", { "mcp.json": typeof content === "string" ? content : JSON.stringify(content, null, 1) });
    const { code, stderr } = await box.rigctl(["endpoint", "import", "from/mcp.json"], options);
    return { code, stderr, endpoints: code === 0 && JSON.parse(box.read(".rig/config.json")).endpoints };
  }

  test("adds a client's servers, which then answer, and can be repeated", async () => {
    const box = sandbox();
    const server = await startMcpServer(box);
    const local = stdioServer(box.path("journal"), "local");
    const text = `\uFEFF{\r\n\t"mcpServers": { // mine
      "My Docs": {"type": "http", "url": "${server.url}", "headers": {"Authorization": "Bearer \${TOKEN}"}},
      "local": ${JSON.stringify({ ...local, env: { PORT: 8080 }, timout: 5 })},
      "off": {"command": "x", "disabled": true},
      "ide": {"command": "/home/me/.rig/bin/rig-mcp"},
    }}`;
    const env = { TOKEN: "s3cret" };
    const { stderr, endpoints } = await imported(box, text, { env });
    expect(endpoints).toEqual([
      { id: "my_docs", url: server.url, headers: { Authorization: "Bearer s3cret" } },
      { id: "local", ...local, env: { PORT: "8080" } },
    ]);
    expect(stderr.split("\n").slice(0, 4)).toEqual([
      "My Docs becomes my_docs.",
      'Ignored "timout" of local.',
      "Left out off: it is disabled.",
      "Left out ide: it is rig itself.",
    ]);
    expect(stderr).not.toContain("s3cret");
    expect((await box.rigctl(["call", "local__echo"])).stdout).toBe("local {}\n");
    expect((await box.rigctl(["call", "my_docs__echo"])).stdout).toBe("server {}\n");
    expect(await imported(box, text, { env })).toMatchObject({ code: 0, endpoints });
  });

  test.each([
    ["pi-jetbrains-mcp", { endpoints: [{ id: "goland", url: NOWHERE }] }, { id: "goland", url: NOWHERE }],
    ["its older form", { url: NOWHERE, connectTimeoutMs: 50 }, { id: "default", url: NOWHERE, connectTimeoutMs: 50 }],
    ["VS Code", { servers: { a: { type: "http", url: NOWHERE } }, inputs: [] }, { id: "a", url: NOWHERE }],
    ["Gemini CLI", { mcpServers: { a: { httpUrl: NOWHERE } } }, { id: "a", url: NOWHERE }],
    [
      "opencode",
      { mcp: { a: { type: "local", command: ["true", "./s.js"], environment: { A: "{env:A}" } } } },
      { id: "a", command: "true", args: [expect.stringMatching(/^\/.*\/from\/s\.js$/)], env: { A: "b" } },
    ],
  ])("reads the file of %s", async (_name, content, expected) => {
    expect((await imported(sandbox({ env: { A: "b" } }), content)).endpoints).toEqual([expected]);
  });

  test("adds nothing from a file with a fault, and names its line", async () => {
    const box = sandbox();
    const good = { url: NOWHERE };
    const faults = [
      [{ mcpServer: {} }, 'mcp.json: it has no "mcpServers", "endpoints" or "url". Did you mean "mcpServers"?'],
      [
        { mcpServers: { good, a: { comand: "x" } } },
        ':6: "a" has no "url" or "command". Ignored "comand" of a. Did you mean "command"?',
      ],
      [{ mcpServers: { good, a: { url: "ftp://x" } } }, ":7: mcpServers.a.url: must be an http or https URL."],
      [{ mcpServers: { good, a: { ...good, disabled: "yes" } } }, ":8: mcpServers.a.disabled: Invalid input"],
      [{ mcpServers: { good, a: { command: "$" + "{UNSET}" } } }, "{UNSET} has no value in this shell."],
      [{ mcpServers: { good, GOOD: good } }, ':6: "GOOD" would get the id "good", as another server does.'],
      [{ endpoints: [{ id: "a", uri: NOWHERE }] }, ':5: unknown key "endpoints[0].uri". Did you mean "url"?'],
    ];
    for (const [content, cause] of faults) {
      expect(await imported(box, content)).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
    }
    expect((await box.rigctl(["endpoint", "import", "from"])).stderr).toContain("from: it cannot be read (EISDIR");
    expect(await endpointIds(box)).toEqual([]);
  });
});
