import * as z from "zod";
import { RigError } from "./errors.ts";
import type { JsonObject } from "./json.ts";

export function inputSchemaOf(input: z.ZodObject): JsonObject & { type: "object" } {
  const { $schema: _dialect, ...schema } = z.toJSONSchema(input, {
    io: "input",
    // zod bounds every integer by the largest safe one, which only costs the model tokens.
    override: ({ jsonSchema }) => {
      if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
      if (jsonSchema.minimum === Number.MIN_SAFE_INTEGER) delete jsonSchema.minimum;
    },
  });
  return { ...schema, type: "object" };
}

/** A tool's arguments with their defaults. Throws `invalid_arguments`. */
export function checkedInput({ name, input }: { name: string; input: z.ZodObject }, given: JsonObject): JsonObject {
  // Some models fill every optional argument with null.
  const parsed = input.safeParse(Object.fromEntries(Object.entries(given).filter(([, value]) => value !== null)));
  if (parsed.success) return parsed.data;
  const faults = parsed.error.issues.map(({ path, message }) => `${z.core.toDotPath(path) || "arguments"}: ${message}`);
  throw new RigError("invalid_arguments", `Wrong arguments for ${name}. ${faults.join("; ")}.`, {
    next: `It takes: ${Object.keys(input.shape).join(", ") || "no arguments"}.`,
  });
}
