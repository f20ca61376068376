import type { Tool } from "@modelcontextprotocol/sdk/types.js";
import { isObject } from "../../common/json.ts";
import type { ToolClass } from "./tool.ts";

// Servers add tools freely, so a name that speaks of running things is enough, and so is an argument for code.
// All patterns are matched against a name's words, in lower case with `_` between them.
const RUN = "execute|exec|run|rerun|eval|evaluate|invoke|launch|spawn";
const RUNNER = "shell|bash|sh|zsh|powershell|pwsh|terminal|repl|command|cmd|script";
const CODE = "code|scripts?|commands?|cmds?|command_?line|cmdline|argv|shell|expression|condition|javascript|js|sql";
const HANDS_ON = "call_tool|send_(keys|input)|(start|with|to)_process|(set|add)_(break|log)points?";

const RUNS_THINGS = new RegExp(`(^|_)((${RUN})(${RUNNER}|${CODE}|query|tests?)?|${RUNNER}|${HANDS_ON})(_|$)`);
/** As in `get_run_logs`, where the run is only what is looked at. `find_and_run` does more. */
const ONLY_LOOKS = /(^|_)(get|list|read|search|find|describe|show)_(?!(\w*_)?(and|or|then)_)/;
const HOLDS_CODE = new RegExp(`(^|_)(${CODE})$`);
const IS_A_LABEL = /(^|_)(country|currency|language|region|zip|postal|status|error|exit)_code$/;

/** `runShell`, `Run-Shell`, `RUNShell` and `run.shell2` all begin with `run_shell`. */
const wordsOf = (name: string): string =>
  name
    .match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g)
    ?.join("_")
    .toLowerCase() ?? "";

/**
 * The class of a tool that rig does not know. `readOnlyHint` turns an edit into a read, but a server's word does not
 * spare code its review.
 */
export function classOfUnknown({ name, annotations, inputSchema }: Tool): ToolClass {
  if (takesCode(inputSchema)) return "execute";
  const words = wordsOf(name);
  const saysItReads = annotations?.readOnlyHint === true;
  const runsAt = words.search(RUNS_THINGS);
  const looksAt = words.search(ONLY_LOOKS);
  if (runsAt >= 0 && !(saysItReads && looksAt >= 0 && looksAt < runsAt)) return "execute";
  return saysItReads ? "read" : "edit";
}

/** At any depth: in a list of steps, behind `anyOf`, or in `$defs`. */
function takesCode(schema: unknown): boolean {
  const parts = new Set([schema]);
  for (const part of parts) {
    if (typeof part !== "object" || part === null) continue;
    if (isObject(part) && isObject(part.properties) && Object.entries(part.properties).some(holdsCode)) return true;
    for (const inner of Object.values(part)) parts.add(inner);
  }
  return false;
}

function holdsCode([name, schema]: [string, unknown]): boolean {
  const words = wordsOf(name);
  const holdsNoText = isObject(schema) && ["boolean", "integer", "number"].includes(schema.type as string);
  return HOLDS_CODE.test(words) && !IS_A_LABEL.test(words) && !holdsNoText;
}
