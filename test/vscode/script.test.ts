import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { ScriptOutput } from "../../src/extension/script/output.ts";
import { runScript } from "../../src/extension/script/run.ts";

function run(code, { timeoutMs = 60_000, signal = new AbortController().signal, ...globals } = {}) {
  return runScript(code, { timeoutMs, signal, globals: () => ({ sleep, ...globals }) }).catch((error) => error.text);
}

test.for([
  ["const a: number = await Promise.resolve(2); return a satisfies number", 2],
  ["enum Kind { A = 3 }\nreturn Kind.A // no newline after this", 3],
  ["const sleep = 4; return sleep", 4],
  ["\uFEFFconst a = 1;\r\nreturn a + 4;\r\n", 5],
  ["let n = 0; for (let i = 0, f = () => { n++; return 1 }; i < 6; i += f()); return n", 6],
  ["let n = 0; do n++; while (n < 7); for (const a of [1]) { a; } return n", 7],
  [
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is the script's own template
    "let s = ''; for (s = `${[1].map(() => { ; return 'while (' })}`; !s; ); return s + /for (;;)/.source",
    "while (for (;;)",
  ],
  ["const o = { while(a) { return a } }; return o.while(9)", 9],
])("%j gives %j", async ([code, value]) => {
  expect(await run(code)).toBe(value);
});

test("an error quotes the script's own lines, whatever types and imports stood before them", async () => {
  const code =
    'import { a } from "lib";\ntype T = {\n  a: 1;\n};\nfunction fail(): T {\n  return a.b.c;\n}\nawait sleep(1);\nfail();';
  expect(await run(code, { require: () => ({ a: {} }) })).toMatch(
    /^Error \[backend_error\]: The script threw TypeError: .*\n {2}at line 6: return a.b.c;\n {2}at line 9: fail\(\);\nThe call ran\./,
  );
  expect(await run("throw { code: 7 }")).toContain("threw { code: 7 }");
});

test.for([
  ["print(1);\n\nconst = 2;", 3],
  ["print(1);\nlet a;\nlet a;", 3],
])("%j does not compile, so none of it runs", async ([code, line]) => {
  const printed = [];
  const answer = await run(code, { print: (value) => printed.push(value) });
  expect(answer).toMatch(
    new RegExp(`^Error \\[invalid_arguments\\]: .*\n {2}at line ${line}: .*\nThe call did not run`),
  );
  expect(printed).toEqual([]);
});

test.for([
  "while (true) {}",
  "await 0; for (;;) {}",
  "do { await 0 } while (true)",
  "for (let i = 0; i >= 0; i++) try { for (;;); } catch {}",
  "function* all() { for (;;) yield 1 } for (const a of all());",
  "await new Promise(() => {})",
])("%j ends at the time limit", async (code) => {
  expect(await run(code, { timeoutMs: 20 })).toMatch(/^Error \[timeout\]/);
});

test("a listener that a finished script leaves behind may loop after its time limit", async () => {
  const listener = await run("return () => { let n = 0; while (n < 3) n++; return n }", { timeoutMs: 200 });
  await sleep(250);
  expect(listener()).toBe(3);
});

test("output shows any value, and says when it was cut", () => {
  const output = new ScriptOutput();
  const cycle = {};
  cycle.self = cycle;
  output.print("a", 1n, undefined, null, new Set([1]), cycle);
  expect(output.text).toBe("a 1n undefined null [1] <ref *1> { self: [Circular *1] }");
  for (let line = 0; line < 3000; line++) output.print("x".repeat(100));
  expect(output.text).toMatch(/^INCOMPLETE: /);
  expect(output.text.length).toBeLessThan(200_100);
});
