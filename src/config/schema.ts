import * as z from "zod";
import { daemonSection } from "./sections/daemon.ts";
import { endpointsSection } from "./sections/endpoints.ts";
import { idesSection } from "./sections/ides.ts";
import { languagesSection } from "./sections/languages.ts";
import { policySection } from "./sections/policy.ts";
import { remotesSection } from "./sections/remotes.ts";

export const configSchema = z.strictObject({
  $schema: z.string().optional().describe("Lets an editor check this file."),
  version: z
    .literal(1, "must be the number 1; a higher one needs a newer rig")
    .default(1)
    .describe("The format of this file."),
  ...endpointsSection,
  ...daemonSection,
  ...idesSection,
  ...languagesSection,
  ...policySection,
  ...remotesSection,
});

export type Config = z.infer<typeof configSchema>;

export function configJsonSchema(): z.core.JSONSchema.BaseSchema {
  return z.toJSONSchema(configSchema, { io: "input", target: "draft-7" });
}
