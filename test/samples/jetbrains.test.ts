// Files recorded from real IDEs, from the folder in JETBRAINS_SAMPLES.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { readProductInfo } from "../../src/daemon/backends/jetbrains/install/product-info.ts";
import {
  optionValue,
  readComponent,
  readMcpSettings,
  readRecentProjects,
} from "../../src/daemon/backends/jetbrains/install/settings.ts";
import { isBuiltInMiss, projectsInBuiltInRefusal } from "../../src/daemon/backends/jetbrains/servers/refusals.ts";
import { sandbox } from "../support/fixture.ts";
import { ideBackends, untilServed } from "../support/jetbrains.ts";

const sample = (name) => readFileSync(join(process.env.JETBRAINS_SAMPLES, name), "utf8");
const configWith = (file, name) => sandbox().files("config", { [`options/${file}`]: sample(name) });

test.each([
  ["mcpServer-enabled-port.xml", { enabled: true, port: 64343, brave: false, consent: "granted" }],
  ["mcpServer-disabled-brave.xml", { enabled: false, port: undefined, brave: true }],
  ["mcpServer-legacy-plugin.xml", { enabled: false, brave: false }],
])("%s", async (name, settings) => {
  expect(await readMcpSettings(configWith("mcpServer.xml", name))).toMatchObject(settings);
});

test("ide.general.xml", async () => {
  const general = await readComponent(
    configWith("ide.general.xml", "ide.general.xml"),
    "ide.general.xml",
    "GeneralSettings",
  );
  expect(optionValue(general, "confirmOpenNewProject2")).toBe("-1");
});

test.each([
  ["recentProjects.xml", "recentProjects-android-studio-windows.xml", 8, 1],
  ["recentSolutions.xml", "recentSolutions-rider-windows.xml", 2, 0],
])("%s", async (file, name, total, open) => {
  const recent = await readRecentProjects(configWith(file, name));
  expect([recent.length, recent.filter(({ opened }) => opened).length]).toEqual([total, open]);
  expect(recent.filter(({ path }) => /^\$(USER_HOME|APPLICATION_CONFIG_DIR)/.test(path))).toEqual([]);
  expect(Math.max(...recent.map(({ usedAt }) => usedAt))).toBeGreaterThan(Date.UTC(2024, 0));
});

test("product-info.json", () => {
  const root = sandbox().files("idea", { "product-info.json": sample("product-info-idea-linux.json") });
  expect(readProductInfo(root)).toMatchObject({
    productCode: "IU",
    dataDirectoryName: "IntelliJIdea2024.3",
    launch: [{ os: "Linux", launcherPath: "bin/idea" }],
  });
});

test("the refusal of a project that is not open", () => {
  const text = sample("error-project-not-open.txt");
  expect(isBuiltInMiss(text)).toBe(true);
  expect(projectsInBuiltInRefusal(text)).toEqual(
    ["alpha", "beta", "gamma"].map((name) => `/home/user/projects/${name}`),
  );
});

/** Plays RubyMine's recorded handshake, lists these tools, and refuses every call in the recorded words. */
async function replay(tools, home) {
  const [endpoint, ...events] = JSON.parse(sample("sse-events-2025.3-rubymine.json"));
  const refusal = sample("error-project-not-open.txt").replaceAll("/home/user", home);
  let stream: unknown;
  const send = ({ event = "message", data }) => stream.write(`event: ${event}\r\ndata: ${data}\r\n\r\n`);
  const server = createServer(async (request, response) => {
    if (request.method === "GET") {
      stream = response.writeHead(200, { "content-type": "text/event-stream" });
      return send(endpoint);
    }
    if (request.url !== endpoint.data) return response.writeHead(405).end();
    const { id, method } = await json(request);
    response.writeHead(202).end();
    const answer = (result) => send({ data: JSON.stringify({ jsonrpc: "2.0", id, result }) });
    if (method === "tools/list") answer({ tools });
    if (method === "tools/call") answer({ content: [{ type: "text", text: refusal }], isError: true });
    for (const event of method === "initialize" ? events : []) {
      const { result, error } = JSON.parse(event.data);
      if (result) answer(result);
      else if (!error) send(event);
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}/sse`;
}

test.each([
  ["tools-list-2025.3-rubymine.json", 13],
  ["tools-list-2026.2-idea-headless.json", 4],
])("%s is adopted, classed and repaired", async (name, reads) => {
  const box = sandbox();
  box.files("projects/beta");
  const recorded = JSON.parse(sample(name)).result.tools;
  box.configure({ endpoints: [{ id: "ide", url: await replay(recorded, box.home) }] });
  const agent = await box.agent();
  await untilServed(agent, "beta");
  expect(await ideBackends(agent, "beta")).toMatchObject([{ name: "rubymine", product: "RubyMine 2025.3.1.1" }]);
  const tools = (await agent.tools()).filter((tool) => recorded.some((each) => each.name === tool.name));
  expect(tools).toHaveLength(recorded.length);
  expect(tools.filter(({ annotations }) => annotations.readOnlyHint)).toHaveLength(reads);
  for (const { inputSchema, outputSchema } of tools) {
    expect([outputSchema, inputSchema.properties.projectPath]).toEqual([undefined, undefined]);
    expect(Object.values(inputSchema.properties).filter(({ type }) => !type)).toEqual([]);
  }
});
