import { readFileSync, statSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { sandbox } from "../support/fixture.ts";
import { startMcpServer } from "../support/mcp-server.ts";
import { rigctlTerminal } from "../support/pty.ts";

const TYPED = {
  name: "typed",
  description: "Takes every type.\n\nAnd says \x1b[31mmore.",
  inputSchema: {
    type: "object",
    properties: {
      text: { type: "string", description: "Any\n text." },
      count: { type: "integer", default: 3 },
      ratio: { type: "number" },
      flag: { type: "boolean" },
      words: { type: "array", items: { type: "string" } },
      lines: { type: "array", items: { type: "integer" } },
      shape: { type: "object" },
      mode: { enum: ["1", "fast"] },
      limit: { anyOf: [{ type: "integer" }, { type: "null" }] },
      anything: {},
      constructor: { type: "string" },
    },
    required: ["text"],
  },
};

async function withTools() {
  const box = sandbox();
  const server = await startMcpServer(box);
  await box.rigctl(["endpoint", "add", "a", server.url]);
  const agent = await box.agent();
  await agent.call("a__set_tools", { tools: [TYPED, { name: "reply", inputSchema: { type: "object" } }] });
  await agent.untilListed("a__typed");
  const sent = async (args, options = {}) => {
    const { stdout, stderr } = await box.rigctl(["call", "a__typed", ...args], options);
    return stdout ? JSON.parse(stdout.replace("server ", "")) : stderr;
  };
  const reply = (result, ...args) => ["call", "a__reply", "--args", JSON.stringify({ result }), ...args];
  return { box, server, sent, reply };
}

describe("rigctl call", () => {
  test("types each pair by the schema", async () => {
    const { sent } = await withTools();
    const pairs = ["text=007", "count=-5", "ratio=0.5", "flag=true", "words=a=b", "words=1", "lines=[1,2]", "lines=3"];
    const more = ['shape={"a":[1]}', "mode=1", "limit=null", "anything=null", "constructor=c"];
    expect(await sent([...pairs, ...more])).toEqual({
      ...{ text: "007", count: -5, ratio: 0.5, flag: true, words: ["a=b", "1"], lines: [1, 2, 3] },
      ...{ shape: { a: [1] }, mode: "1", limit: null, anything: null, constructor: "c" },
    });
    expect(await sent(["--args", '{"text": "a", "count": 1}', "text=", "anything=plain"])).toEqual({
      text: "",
      count: 1,
      anything: "plain",
    });
  });

  test("reads a value from a file or from standard input", async () => {
    const { box, sent } = await withTools();
    box.files(".", {
      "code.ts": "\uFEFFlet é = `$x`;\r\n",
      "n.txt": "7\n",
      "args.json": '\uFEFF// mine\r\n{"text": "a",}\r\n',
    });
    expect(await sent(["text=@code.ts", "count=@n.txt", "words=@@scope", "anything=@-"], { input: "piped" })).toEqual({
      text: "let é = `$x`;\r\n",
      count: 7,
      words: ["@scope"],
      anything: "piped",
    });
    expect(await sent(["--args", "@args.json"])).toEqual({ text: "a" });
  });

  test("refuses wrong usage with its cause, and sends nothing", async () => {
    const { box, server } = await withTools();
    box.files(".", { "bad.json": '{\n"text" 1}' });
    const refusals = [
      [["txt=a"], 'The tool has no argument "txt". Did you mean "text"?'],
      [["count=1.5"], '"count" must be of type integer, not "1.5".'],
      [["count=9007199254740993"], '"count" must be of type integer'],
      [["ratio=1e999"], '"ratio" must be of type number'],
      [["flag=yes"], '"flag" must be of type boolean, not "yes".'],
      [["mode=slow"], '"mode" must be one of 1, fast, not "slow".'],
      [["text=a", "text=b"], '"text" is given twice.'],
      [["text"], '"text" is not of the form key=value.'],
      [["text=@types/node"], "For a value that starts with @, write @@."],
      [["text=@-", "constructor=@-"], "Standard input can be read only once."],
      [["--project", ""], "--project is empty."],
      [["-p", "a", "--args", '{"project_name": "b"}'], "Give --project or project_name, not both."],
      [["--args", "[1]"], "--args must be a JSON object"],
      [["--args", "@bad.json"], "bad.json:2: not valid JSON (colon expected)."],
    ];
    for (const [args, cause] of refusals) {
      expect(await box.rigctl(["call", "a__typed", ...args])).toEqual({
        code: 2,
        stdout: "",
        stderr: expect.stringContaining(cause),
      });
    }
    expect(server.calls("typed")).toEqual([]);
  });

  test("saves images to private files, and prints a failure on stderr", async () => {
    const { box, reply } = await withTools();
    const content = [
      { type: "text", text: "look" },
      { type: "image", data: "iVBORwD/", mimeType: "image/png" },
    ];
    for (const [args, folder] of [
      [["--out", "shots/new"], box.path("shots/new")],
      [[], box.path("tmp")],
    ]) {
      const { stdout } = await box.rigctl(reply({ content }, ...args), { env: { TMPDIR: box.files("tmp") } });
      const [, file] = /^look\nSaved image\/png to (.*\.png)\n$/.exec(stdout);
      expect(file.startsWith(`${folder}/`)).toBe(true);
      expect([readFileSync(file).toString("base64"), statSync(file).mode & 0o777]).toEqual(["iVBORwD/", 0o600]);
    }
    const blocked = await box.rigctl(reply({ content }, "--out", "/dev/null/shots"));
    expect(blocked).toMatchObject({ code: 2, stderr: expect.stringContaining("--out") });
    expect(await box.rigctl(reply({ content: content.slice(0, 1), isError: true }))).toEqual({
      code: 1,
      stdout: "",
      stderr: "look\n",
    });
  });

  test("gives a pipe the exact text, and a terminal none that could steer it", async () => {
    const { box, reply } = await withTools();
    const args = reply({ content: [{ type: "text", text: "a\x1b[2Jb" }] });
    expect((await box.rigctl(args)).stdout).toBe("a\x1b[2Jb\n");
    const terminal = rigctlTerminal(box, args);
    await terminal.exited;
    expect(terminal.raw).toContain("a\\u{1b}[2Jb");
  });
});

test("rigctl tools NAME prints one tool's arguments", async () => {
  const { box } = await withTools();
  const { stdout } = await box.rigctl(["tools", "a__typed"]);
  expect(stdout).toContain("And says \\u{1b}[31mmore.");
  const rows = stdout.split("\n").map((line) => line.split(/ {2,}/));
  expect(rows).toContainEqual(["text", "string", "required", "Any text."]);
  expect(rows).toContainEqual(["count", "integer", "3"]);
  expect(rows).toContainEqual(["words", "string[]"]);
  expect(rows).toContainEqual(["mode", "1|fast"]);
  expect(rows).toContainEqual(["limit", "integer|null"]);
  expect((await box.rigctl(["tools"])).stdout).toMatch(/^a__typed +edit +Takes every type\.$/m);
});

test("a mistyped command, option or tool gets a suggestion", async () => {
  const box = sandbox();
  const suggestion = async (...args) => /Did you mean "?([\w-]+)/.exec((await box.rigctl(args)).stderr)?.[1];
  expect(await suggestion("docter")).toBe("doctor");
  expect(await suggestion("service", "instal")).toBe("install");
  expect(await suggestion("setup", "--dry-rn")).toBe("--dry-run");
  expect(await suggestion("tools", "list_project")).toBe("list_projects");
  expect(await suggestion("call", "list_project")).toBe("list_projects");
  expect((await box.rigctl(["docter"])).code).toBe(2);
});

test("colour goes only to a terminal, and never with NO_COLOR", async () => {
  const box = sandbox();
  const isColoured = async (env) => {
    const terminal = rigctlTerminal(box, ["tools"], { env: { TERM: "xterm", ...env } });
    await terminal.exited;
    expect(terminal.text).toContain("list_projects");
    return terminal.raw.includes("\x1b[");
  };
  expect([await isColoured({}), await isColoured({ NO_COLOR: "1" }), await isColoured({ TERM: "dumb" })]).toEqual([
    true,
    false,
    false,
  ]);
  expect((await box.rigctl(["tools"], { env: { FORCE_COLOR: "1" } })).stdout).not.toContain("\x1b");
});
