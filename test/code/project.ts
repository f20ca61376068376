import { sandbox } from "../support/fixture.ts";
import { processesWithHome } from "../support/processes.ts";

export const TSCONFIG = `{ "compilerOptions": { "strict": true, "noEmit": true, "module": "preserve", "types": [] } }\n`;
export const GREET = "export function greet(): number {\n  return 1;\n}\n";

/** A module that uses `greet` on its line 2. */
export const user = (from = "./greet") => `import { greet } from "${from}";\nexport const used = greet();\n`;

/** A repository `shop` with a tsconfig.json, greet.ts and these files, and an agent in it. */
export async function shop(files = {}, options = {}, box = sandbox(options)) {
  const root = box.repository("shop", { "tsconfig.json": TSCONFIG, "greet.ts": GREET, ...files });
  const agent = await box.agent({ cwd: root });
  /** The files that use `greet`, or the answer itself unless it is a complete list. */
  const users = async (input = {}) => {
    const answer = await agent.text("find_references", { symbol: "greet", limit: 5000, ...input });
    if (!/^\d+ references? /.test(answer)) return answer;
    return [...new Set([...answer.matchAll(/^(.+?):\d+:\d+: /gm)].map(([, file]) => file))].filter(
      (file) => file !== "greet.ts",
    );
  };
  return { box, root, agent, users };
}

/** The `file:line` of each possible place in an answer that owns up to them, or else the answer itself. */
export function possibleIn(answer) {
  const [, list] = /^(?:INCOMPLETE|Error \[unsupported\]): .*?\nPossible:\n(.*)/s.exec(answer) ?? [];
  return list ? [...new Set(list.match(/^\S+?:\d+(?=:\d+: )/gm))] : answer;
}

export function serverPids(box) {
  return processesWithHome(box.home).flatMap(({ pid, command }) => (command.endsWith("--lsp --stdio") ? [pid] : []));
}
