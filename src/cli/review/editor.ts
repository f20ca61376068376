import { spawnSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { RigError } from "../../common/errors.ts";
import { withLineEndsOf } from "../../common/review/line-ends.ts";

/** Lets the user edit a text in $VISUAL or $EDITOR. Throws if the editor fails, as after vim's `:cq`. */
export function editInEditor(text: string, extension: string): string {
  const [program = "vi", ...args] = wordsOf(process.env.VISUAL || process.env.EDITOR || "");
  const folder = mkdtempSync(join(tmpdir(), "rig-review-"));
  try {
    const file = join(folder, `call.${extension}`);
    writeFileSync(file, text, { mode: 0o600 });
    const { status, error } = spawnSync(program, [...args, file], { stdio: "inherit" });
    if (status !== 0) {
      const cause = error ? `could not be started: ${error.message}` : "failed";
      throw new RigError("cancelled", `The editor ${program} ${cause}.`, { next: "Nothing was changed." });
    }
    const saved = new TextDecoder("utf-8", { ignoreBOM: text.startsWith("\ufeff") }).decode(readFileSync(file));
    // Editors end the last line and may change line ends, neither of which is the user's edit.
    const lines = saved.replaceAll("\r\n", "\n");
    return withLineEndsOf(text, text.endsWith("\n") ? lines : lines.replace(/\n$/, ""));
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}

/** Splits `code --wait` or `"/opt/My Editor/edit" -w` as a shell would, without running one. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:"[^"]*"|'[^']*'|\\.|[^\s"'\\])+/g) ?? [];
  return words.map((word) => word.replace(/"([^"]*)"|'([^']*)'|\\(.)/g, "$1$2$3"));
}
