import { once } from "node:events";
import { readdirSync } from "node:fs";
import { createServer } from "node:net";
import { expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { doubleScript, executable, inTestTools } from "../support/package.ts";
import { until } from "../support/until.ts";

const bin = (name) => inTestTools("protocol", "node_modules", ".bin", name);

async function serve(box, double, ...args) {
  const { stdout } = box.spawn(process.execPath, [doubleScript(double), ...args]);
  return `http://127.0.0.1:${Number((await once(stdout, "data"))[0])}/mcp`;
}

/** Each scenario's name, and whether all its checks passed. */
async function conformance(box, url, folder) {
  await box.run(inTestTools("node24", "bin", "node"), [
    bin("conformance"),
    "server",
    "--url",
    url,
    "--suite",
    "all",
    "-o",
    folder,
  ]);
  const outcome = (run) => [
    /^server-(.+)-\d{4}-/.exec(run)[1],
    JSON.parse(box.read(folder, run, "checks.json")).every(({ status }) => status !== "FAILURE"),
  ];
  return Object.fromEntries(readdirSync(box.path(folder)).map(outcome));
}

test("the conformance suite passes through rig, but for what docs/protocol.md says rig does not relay", async () => {
  const box = sandbox();
  const url = await serve(box, "conformance-server");
  const direct = await conformance(box, url, "direct");
  expect(Object.values(direct)).toEqual(Array(32).fill(true));

  box.configure({ endpoints: [{ id: "a", url }] });
  await (await box.agent()).untilListed("a__test_simple_text");
  const relayed = await conformance(box, await serve(box, "http-to-shim", executable("rig-mcp")), "relayed");
  expect(Object.keys(direct).filter((name) => !relayed[name])).toEqual([
    "elicitation-sep1034-defaults",
    "elicitation-sep1330-enums",
    "logging-set-level",
    "tools-call-elicitation",
    "tools-call-sampling",
    "tools-call-with-logging",
  ]);
});

async function everythingOver(box, transport) {
  if (transport === "stdio") return ["--", process.execPath, bin("mcp-server-everything"), "stdio"];
  const probe = createServer().listen(0);
  const { port } = probe.address();
  await once(probe.close(), "close");
  box.spawn(process.execPath, [bin("mcp-server-everything"), transport], {
    env: { PORT: String(port) },
    stdio: "ignore",
  });
  return [`http://localhost:${port}/${transport === "sse" ? "sse" : "mcp"}`];
}

test.each(["stdio", "streamableHttp", "sse"])("server-everything works as an endpoint over %s", async (transport) => {
  const box = sandbox();
  const agent = await box.agent();
  expect(await box.rigctl(["endpoint", "add", "all", ...(await everythingOver(box, transport))])).toMatchObject({
    code: 0,
  });
  await agent.untilListed("all__echo");

  expect(await agent.text("all__echo", { message: "größe 🙂" })).toBe("Echo: größe 🙂");
  expect((await box.rigctl(["call", "all__get-sum", "a=2", "b=40"])).stdout).toContain("42");
  expect((await agent.call("all__get-tiny-image")).content).toContainEqual({
    type: "image",
    mimeType: "image/png",
    data: expect.stringMatching(/^iVBOR/),
  });
  expect((await agent.call("all__get-structured-content", { location: "Chicago" })).structuredContent).toHaveProperty(
    "temperature",
  );
  await agent.call("all__trigger-long-running-operation", { duration: 0.3, steps: 3 }, { progressToken: 9 });
  expect(agent.notifications("notifications/progress").map(({ params }) => params)).toContainEqual({
    progressToken: 9,
    progress: 1,
    total: 3,
  });

  const [{ uri }] = await until("resources are listed", async () => {
    const { resources } = await agent.request("resources/list");
    return resources.length > 0 && resources;
  });
  expect((await agent.request("resources/read", { uri })).contents[0]).toMatchObject({ uri, text: expect.any(String) });
  expect(
    (await agent.request("prompts/get", { name: "all__args-prompt", arguments: { city: "Oslo" } })).messages[0].content
      .text,
  ).toContain("Oslo");
});

test("grpcurl finds the control plane by reflection, and calls it", async () => {
  const box = sandbox();
  await box.rigctl(["start"]);
  const grpcurl = (options, ...args) =>
    box.run(inTestTools("grpcurl", "bin", "grpcurl"), [
      "-plaintext",
      ...options,
      `unix://${box.path(".rig/control.sock")}`,
      ...args,
    ]);
  const services = (await grpcurl([], "list")).stdout.trim().split("\n");
  expect(services).toEqual(expect.arrayContaining(["rig.v1.DaemonService", "rig.v1.EndpointService"]));
  for (const service of services) expect((await grpcurl([], "describe", service)).stdout).toContain("rpc ");

  const request = JSON.stringify({ caller: { cwd: box.repository("shop") } });
  const { projects } = JSON.parse((await grpcurl(["-d", request], "rig.v1.DaemonService/ListProjects")).stdout);
  expect(projects).toMatchObject([{ project_name: "shop", current: true }]);
  expect((await grpcurl(["-d", '{"id":"nope"}'], "rig.v1.EndpointService/TestEndpoint")).stderr).toContain(
    "Code: NotFound",
  );
});
