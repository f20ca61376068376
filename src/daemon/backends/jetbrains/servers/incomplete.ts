import { isObject, type JsonObject, parseJson } from "../../../../common/json.ts";
import { textOf, withNote } from "../../../../common/results.ts";
import { isErrorReply, type Reply } from "../../../model/reply.ts";
import { resultRewrite } from "../../../model/result-task.ts";

/** These give a file's own text, which may hold anything. */
const READS_A_FILE = /read_file$|^get_file_text/;
const USES_THE_INDEX = /search|find|symbol|problems|lint|analy|diagnostics|hierarchy/;
/** Most answers have none of these words, and need no parsing. */
const MAY_BE_FLAGGED = /imed_?[Oo]ut|"more"|HasMore|partialResultReason|notAnalyzedReason|complete"?: ?false|> Note: /;

const TIMED_OUT =
  "the IDE's time ran out, so an empty or short result proves nothing. Try again with a longer timeout.";
const MORE = "the IDE stopped at its limit of time or results, so there may be more.";
const UNCHECKED = "the IDE could not check every file, so an empty or short result proves nothing.";
const INDEXING = "the IDE is still indexing this project. Try again when it has finished.";

/** The IDEs report a partial answer as a success, with a flag that models overlook. This puts it first. */
export async function markIfIncomplete(tool: string, reply: Reply, isIndexing: boolean): Promise<Reply> {
  return READS_A_FILE.test(tool) || isErrorReply(reply) ? reply : mark(reply, tool, isIndexing);
}

const mark = resultRewrite("markIfIncomplete", "light", (result, tool: string, isIndexing: boolean) => {
  const text = textOf(result);
  const flagged = MAY_BE_FLAGGED.test(text) ? reasonIn(text) : undefined;
  const reason = flagged ?? (isIndexing && USES_THE_INDEX.test(tool) ? INDEXING : undefined);
  return reason ? withNote(result, `INCOMPLETE: ${reason}`, "first") : result;
});

function reasonIn(text: string): string | undefined {
  const json = parseJson(text);
  const body = isObject(json) ? json : fieldsInText(text);
  const entries = [body, ...(Array.isArray(body.items) ? body.items : [])].filter(isObject).flatMap(Object.entries);
  const has = (flag: RegExp): boolean => entries.some(([key, value]) => value === true && flag.test(key));
  const [, stated] = entries.find(([key, value]) => /^(partialResult|notAnalyzed)Reason$/.test(key) && value) ?? [];
  if (stated) return String(stated);
  if (has(/timed_?out$/i)) return TIMED_OUT;
  if (body.complete === false) return UNCHECKED;
  return has(/^more$|^probablyHasMore/) ? MORE : undefined;
}

/** The same from an answer that is not JSON: the index plugin's TOON, or a tree of calls under a note. */
function fieldsInText(text: string): JsonObject {
  const flags = [...text.matchAll(/^(\w+): (true|false)$/gm)].map(([, key, value]) => [key, value === "true"]);
  return { ...Object.fromEntries(flags), partialResultReason: /^> Note: (.*incomplete.*)/m.exec(text)?.[1] };
}
