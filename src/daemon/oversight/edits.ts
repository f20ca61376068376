import { checkArguments } from "../../common/arguments.ts";
import { RigError } from "../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";
import { scriptOf } from "../../common/script.ts";

/** The arguments with the reviewer's version of their `editableText`. */
export function withEdit(input: JsonObject, text: string): JsonObject {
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
