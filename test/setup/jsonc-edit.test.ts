import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { JsoncDocument } from "../../src/common/user-files/jsonc.ts";
import { removeJsonc, setJsonc } from "../../src/common/user-files/jsonc-edit.ts";

const open = (text) => new JsoncDocument("f.json", text);
const RUNS = { seed: 7, numRuns: 1500 };

const gap = (eol) =>
  fc
    .array(fc.constantFrom(" ", "\t", eol, `${eol}  `, `// c, "}" ${eol}`, "/* c ] */", `/* c${eol}*/`), {
      maxLength: 3,
    })
    .map((parts) => parts.join(""));

/** JSON with space, comments and trailing commas wherever they may stand. */
const documents = fc.constantFrom("\n", "\r\n", "\r").chain((eol) => {
  const padded = (inner) => fc.tuple(gap(eol), inner, gap(eol)).map((parts) => parts.join(""));
  const container = (start, items, end) =>
    fc
      .tuple(items, fc.boolean(), gap(eol))
      .map(([list, comma, last]) => start + list.join(",") + (comma && list.length > 0 ? "," : "") + last + end);
  const { object } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 3 }, fc.constantFrom("1", "null", '"//,}"', '"é🙂"'), tie("array"), tie("object")),
    array: container("[", fc.array(padded(tie("value")), { maxLength: 3 }), "]"),
    object: container(
      "{",
      fc
        .array(fc.tuple(gap(eol), padded(tie("value"))), { maxLength: 3 })
        .map((members) => members.map(([before, value], index) => `${before}"k${index}":${value}`)),
      "}",
    ),
  }));
  return fc.tuple(fc.constantFrom("", "\uFEFF"), padded(object)).map((parts) => parts.join(""));
});

const isContainer = (value) => typeof value === "object" && value !== null;
const at = (value, path) => path.reduce((inner, key) => inner[key], value);

function pathsIn(value, path = []) {
  const keys = isContainer(value) ? (Array.isArray(value) ? [...value.keys()] : Object.keys(value)) : [];
  return [path, ...keys.flatMap((key) => pathsIn(value[key], [...path, key]))];
}

function check(wanted, property) {
  const run = (text, pick) => {
    const { value } = open(text);
    const paths = pathsIn(value).filter((path) => wanted(at(value, path), path));
    fc.pre(paths.length > 0);
    property(text, paths[pick % paths.length], value);
  };
  fc.assert(fc.property(documents, fc.nat(), run), RUNS);
}

function isSubsequence(part, whole) {
  let found = 0;
  for (let index = 0; index < whole.length; index++) if (whole[index] === part[found]) found++;
  return found === part.length;
}

const ADDED = { command: "/a b/$&", args: ["x"] };

describe("in any layout", () => {
  test("adding keeps every byte, and removing it again gives the file back", () => {
    check(isContainer, (text, path, value) => {
      const parent = at(value, path);
      const key = Array.isArray(parent) ? parent.length : "rig";
      const added = setJsonc(open(text), [...path, key], ADDED);
      parent[key] = ADDED;
      expect(open(added).value).toEqual(value);
      expect(isSubsequence(text, added)).toBe(true);
      // Nothing tells what space an empty pair of brackets held.
      const { offset, length } = open(text).nodeAt(path);
      const inside = text.slice(offset + 1, offset + length - 1);
      const expected = text.slice(0, offset + 1) + (inside.trim() && inside) + text.slice(offset + length - 1);
      expect(removeJsonc(open(added), [...path, key])).toBe(expected);
    });
  });

  test("replacing changes that value alone", () => {
    const isMember = (_value, path) => path.length > 0;
    check(isMember, (text, path, value) => {
      const { offset, length } = open(text).nodeAt(path);
      const replaced = setJsonc(open(text), path, ADDED);
      at(value, path.slice(0, -1))[path.at(-1)] = ADDED;
      expect(open(replaced).value).toEqual(value);
      expect(replaced.startsWith(text.slice(0, offset)) && replaced.endsWith(text.slice(offset + length))).toBe(true);
    });
  });

  test("removing takes that value alone, and no comment outside it", () => {
    const isMember = (_value, path) => path.length > 0;
    check(isMember, (text, path, value) => {
      const node = open(text).nodeAt(path);
      const { offset, length } = node.parent.type === "property" ? node.parent : node;
      const removed = removeJsonc(open(text), path);
      const parent = at(value, path.slice(0, -1));
      if (Array.isArray(parent)) parent.splice(path.at(-1), 1);
      else delete parent[path.at(-1)];
      expect(open(removed).value).toEqual(value);
      const substance = (source) => source.replace(/[\s,]/g, "");
      expect(substance(removed)).toBe(substance(text.slice(0, offset) + text.slice(offset + length)));
    });
  });
});

test.each([
  ["", '{\n  "a": {\n    "b": 1\n  }\n}\n'],
  ["\uFEFF", '\uFEFF{\n  "a": {\n    "b": 1\n  }\n}\n'],
  ["// mine ", '// mine \n{\n  "a": {\n    "b": 1\n  }\n}\n'],
  ['{"x":1}', '{"x":1, "a": {"b":1}}'],
  ['{\r\n\t"x": 1 // why \r\n}', '{\r\n\t"x": 1, // why \r\n\t"a": {\r\n\t\t"b": 1\r\n\t}\r\n}'],
  ['{"a":{"x":1},"a":{"y":2}}', '{"a":{"x":1},"a":{"y":2, "b": 1}}'],
])("a new value follows the layout of %j", (text, expected) => {
  expect(setJsonc(open(text), ["a", "b"], 1)).toBe(expected);
});

test("deep nesting is refused with its cause", () => {
  for (const depth of [300, 200_000]) {
    expect(() => open("[".repeat(depth) + "]".repeat(depth))).toThrow(
      "f.json: it is nested more than 256 levels deep.",
    );
  }
});
