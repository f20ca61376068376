import { RigError } from "../../common/errors.ts";
import { isObject, type JsonObject, parseJson } from "../../common/json.ts";

/** `call_ide_tool` is nothing but its target, so that no rule can treat the two differently. */
export function unwrap(name: string, given: JsonObject): [tool: string, input: JsonObject] {
  if (name !== "call_ide_tool") return [name, given];
  const { tool, arguments: nested, project_name: projectName } = given;
  // Models often send the object as JSON text.
  const input = typeof nested === "string" ? parseJson(nested) : (nested ?? {});
  if (typeof tool !== "string" || tool === name || !isObject(input)) {
    throw new RigError(
      "invalid_arguments",
      'call_ide_tool needs "tool", the name of another tool, and an object as "arguments".',
      {
        next: "Call search_ide_tools for names and schemas.",
      },
    );
  }
  if (!projectName) return [tool, input];
  if (input.project_name && input.project_name !== projectName) {
    throw new RigError("project_mismatch", "The call gives two different values for project_name.", {
      next: "Give one.",
    });
  }
  return [tool, { ...input, project_name: projectName }];
}
