import { join } from "node:path";
import { sandbox } from "../support/fixture.ts";
import { doubleScript } from "../support/package.ts";

export const RENAME = { symbol: "old", file: "a.toy", new_name: "new" };
const range = { start: { line: 0, character: 0 }, end: { line: 0, character: 3 } };

/** A repository in the language of test/doubles/language-server.ts. `start` may start the daemon before the agent does. */
export async function toyProject({ language = {}, config = {}, files = {}, start = (_box) => {} } = {}) {
  const command = { command: process.execPath, args: [doubleScript("language-server")] };
  const toy = { extensions: [".toy"], ...command, runsProjectCode: false, ...language };
  const box = sandbox({ config: { languages: { toy }, ...config } });
  const root = box.repository("shop", {
    ".gitignore": "script.json\n",
    "a.toy": "old\n",
    "b.toy": "old\n",
    "c.toy": "odd\n",
    ...files,
  });
  const script = (steps) => box.files(root, { "script.json": JSON.stringify(steps) });
  const uri = (file) => `file://${join(root, file)}`;
  const edit = (file, newText = "new") => ({
    textDocument: { uri: uri(file), version: null },
    edits: [{ range, newText }],
  });
  script({});
  await start(box);
  return { box, root, script, uri, edit, agent: await box.agent({ cwd: root }) };
}
