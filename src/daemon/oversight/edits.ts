import { checkArguments } from "../../common/arguments.ts";
import { RigError } from "../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { withLineEndsOf } from "../../common/review/line-ends.ts";
import { editableText, scriptOf } from "../../common/review/script.ts";
import { scriptDiff } from "../../common/review/script-diff.ts";

export interface ReviewerEdit {
  readonly arguments: JsonObject;
  readonly diff: string;
}

/** Undefined if the reviewer's text changes nothing. A browser gives back LF only, which is no edit of the user's. */
export function editOf(input: JsonObject, edited: string): ReviewerEdit | undefined {
  const submitted = editableText(input);
  const text = withLineEndsOf(submitted, edited);
  return text === submitted ? undefined : { arguments: withEdit(input, text), diff: scriptDiff(submitted, text) };
}

/** The arguments with the reviewer's version of their `editableText`. */
function withEdit(input: JsonObject, text: string): JsonObject {
  const { codeKey } = scriptOf(input);
  if (codeKey) return { ...input, [codeKey]: text };
  const edited = parseJson(text);
  if (!isObject(edited)) {
    throw new RigError("invalid_arguments", "The edited arguments are not a JSON object.", { next: "Correct them." });
  }
  checkArguments(edited);
  if (edited.project_name !== input.project_name) {
    throw new RigError("invalid_arguments", "An edit cannot move a call to another project.", {
      next: "Reject the call, and name the right project in the message.",
    });
  }
  return edited;
}
