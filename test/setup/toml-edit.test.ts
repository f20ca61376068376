import fc from "fast-check";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { setTomlTable } from "../../src/cli/setup/toml-edit.ts";

const ENTRY = { command: '/a "b"/$&', args: [], env: { RIG_HOME: "/x" } };
const set = (text, entry) => setTomlTable("c.toml", text, ["mcp_servers", "rig"], entry);
const read = (text) =>
  JSON.parse(JSON.stringify(parse(text.replace("\uFEFF", ""), { integersAsBigInt: "asNeeded" }), asText));
const asText = (_key, value) => (typeof value === "bigint" ? String(value) : value);

const TOP = [
  "# mine\n",
  "\n",
  "big = 9007199254740993\nday = 1979-05-27\n",
  "grid = [\n  [1],\n  ['a'],\n]\n",
  'mcp_servers.dotted.command = "d"\n',
];
const TABLES = [
  '[mcp_servers.docs] # why\n\tcommand = "docs"\n',
  '\n[ mcp_servers."rig two" ]\nurl = "x"\n\n# about what follows\n',
  '[projects."/home/é"]\ntrust_level = "trusted"\n',
  "[[hooks]]\nratio = 1.0\n\n\n",
];

test("adding a table keeps every byte, and removing it gives the file back", () => {
  const file = fc
    .tuple(fc.constantFrom("", "\uFEFF"), fc.shuffledSubarray(TOP), fc.shuffledSubarray(TABLES), fc.boolean())
    .map(([bom, top, tables, crlf]) => [bom, ...top, ...tables].join("").replaceAll("\n", crlf ? "\r\n" : "\n"));
  const property = (text) => {
    const added = set(text, ENTRY);
    const before = read(text);
    expect(added.startsWith(text)).toBe(true);
    expect(read(added)).toEqual({ ...before, mcp_servers: { ...before.mcp_servers, rig: ENTRY } });
    expect(set(added, undefined)).toBe(text);
  };
  fc.assert(fc.property(file, property), { seed: 7, numRuns: 300 });
});

test.each([
  ['# c\nmcp_servers = { a = { command = "a" } }\n', "# c\n"],
  ['[mcp_servers] # c\nrig = { command = "rig-mcp" }\n', "[mcp_servers] # c\n"],
  ['[mcp_servers."rig"]\ncommand = "x"\n[tui] # c\n[mcp_servers.rig.env]\nA = "b"\n', "[tui] # c\n"],
  ['prompt = """\n[mcp_servers.rig]\nis text\n"""\n', '"""\n[mcp_servers.rig]\nis text\n"""\n'],
])("the table is set in %j", (text, kept) => {
  const before = read(text);
  expect(read(set(text, ENTRY))).toEqual({ ...before, mcp_servers: { ...before.mcp_servers, rig: ENTRY } });
  expect(set(text, ENTRY)).toContain(kept);
});
