import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { textResult } from "../../src/common/results.ts";
import { mapArguments } from "../../src/daemon/routing/argument-paths.ts";
import { PathMap } from "../../src/daemon/routing/path-map.ts";
import { mapResult } from "../../src/daemon/routing/result-paths.ts";
import { textOf } from "../support/agent.ts";

const SEEDED = { seed: 9, numRuns: 500 };
const segment = fc.constantFrom("a", "ab", "a.b", "a-b", "a+", "a$&", "b", "größe", "日本", "🙂");
const segments = (minLength) => fc.array(segment, { minLength, maxLength: 3 });
const pathOf = (parts) => `/${parts.join("/")}`;

describe("any two folders", () => {
  test("map exactly the paths that begin with all segments of the first, alone and in text", () => {
    const around = fc.constantFrom(["", ""], ["see ", "."], ['"', '"'], ["(", ":3:4)"], ["x=", "\n"], ["cc -I", " y"]);
    fc.assert(
      fc.property(segments(1), segments(1), segments(1), fc.boolean(), around, (from, to, some, below, ends) => {
        const parts = below ? [...from, ...some] : some;
        const inside = from.every((part, index) => parts[index] === part);
        const expected = pathOf(inside ? [...to, ...parts.slice(from.length)] : parts);
        const map = new PathMap([[pathOf(from), pathOf(to)]]);
        expect(map.path(pathOf(parts))).toBe(expected);
        expect(map.text(ends.join("\0").replace("\0", () => pathOf(parts)))).toBe(ends[0] + expected + ends[1]);
        if (inside) expect(map.reversed().path(expected)).toBe(pathOf(parts));
      }),
      SEEDED,
    );
  });

  test("leave a file's content alone, whatever it holds", () => {
    const pieces = fc.constantFrom("/from", "/from/a", " ", "\n", '"', "--- ", "+++ ", "{", "}", "x");
    const content = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(""));
    const map = new PathMap([["/from", "/to"]]);
    const rules = { text: (text) => map.text(text) };
    fc.assert(
      fc.property(content, (text) => {
        const input = { pathInProject: "/from/a", text, newText: text, code: text, q: text };
        expect(mapArguments("any", input, (path) => map.path(path))).toEqual({ ...input, pathInProject: "/to/a" });
        expect(textOf(mapResult("read_file", textResult(text), rules))).toBe(text);
        const found = (filePath) => textResult(JSON.stringify({ entries: [{ filePath, lineText: text }] }));
        expect(mapResult("search", found("/from/a"), rules)).toEqual(found("/to/a"));
        const lines = text.split("\n");
        const hunk = `@@ -1,${lines.length} +1,0 @@\n${lines.map((line) => `-${line}\n`).join("")}`;
        const diff = (path) => `--- ${path}\n+++ ${path}\n${hunk}`.repeat(2);
        expect(textOf(mapResult("rename_symbol", textResult(diff("/from/a")), rules))).toBe(diff("/to/a"));
      }),
      SEEDED,
    );
  });
});

describe("a map", () => {
  const map = new PathMap([
    ["/srv/my shop", "/work space"],
    ["/srv/my shop/lib", "/lib2"],
    ["/work space", "/elsewhere"],
  ]);

  test.each([
    ["/srv/my shop/a and /work space/b", "/work space/a and /elsewhere/b"],
    ["/srv/my shop/lib/a /srv/my shop/library", "/lib2/a /work space/library"],
    ["file:///srv/my%20shop/a%20b.ts", "file:///work%20space/a%20b.ts"],
    ["\x1b[31m/srv/my shop\x1b[0m", "\x1b[31m/work space\x1b[0m"],
    ["PATH=/bin:/srv/my shop/bin:/srv/my shop", "PATH=/bin:/work space/bin:/work space"],
    ["/old/srv/my shop ./srv/my shop https://h/srv/my shop /srv/my shop.bak", undefined],
  ])("turns %j into %j", (text, expected) => expect(map.text(text)).toBe(expected ?? text));

  test("changes a patch's headers and none of its lines", () => {
    const patch = (path) =>
      `*** Update File: ${path}\r\n+/srv/my shop\n--- ${path}\t1\n+++ ${path}\n@@ -1 +1 @@\n--- /srv/my shop\n+x\n`;
    expect(mapArguments("apply_patch", { input: patch("/srv/my shop/a") }, (path) => map.path(path))).toEqual({
      input: patch("/work space/a"),
    });
  });

  test("changes a location and not the source line after it", () => {
    const result = textResult('/srv/my shop/a.ts:1:7: const a = "/srv/my shop";');
    expect(textOf(mapResult("find_references", result, { text: (text) => map.text(text) }))).toBe(
      '/work space/a.ts:1:7: const a = "/srv/my shop";',
    );
  });
});

test("a known folder whose name goes on after a space is not taken for the mapped one", () => {
  const map = new PathMap([["/srv/shop", "/home/shop"]]);
  expect(map.text("/srv/shop copy/a.ts and /srv/shop too", String, ["/srv/shop copy", "/srv/shop", "/srv"])).toBe(
    "/srv/shop copy/a.ts and /home/shop too",
  );
});
