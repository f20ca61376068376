import * as z from "zod";

const pattern = z.string().trim().min(1);

// A pattern that can never match is refused, since a denial with one would silently do nothing.
const toolPattern = pattern
  .refine((tool) => tool !== "call_ide_tool", "is judged as the tool that it calls; name that one")
  .refine(
    (tool) => !tool.startsWith("mcp__"),
    "must be the name as `rigctl tools` shows it, without a client's prefix",
  );
const projectPattern = pattern.refine(
  (project) => /^~?\//.test(project) || !/:|^\.\.?(\/|$)/.test(project),
  'must be a name without ":backend", or a path that starts with "/" or "~/"',
);

/** Which calls a rule or an allowance is about. All that it gives must match. */
export const scopeSchema = z.strictObject({
  class: z.enum(["read", "edit", "execute"]).optional().describe("The tool's class, as `rigctl tools` shows it."),
  tool: toolPattern.optional().describe("A tool's name. In all patterns `*` matches any run of characters."),
  project: projectPattern
    .optional()
    .describe("A project's name, such as `shop@*`, or its path if the pattern starts with `/` or `~/`."),
  agent: pattern
    .optional()
    .describe("The name that the client gives itself, such as `claude-code`. It is a label, not proof."),
  share: pattern
    .optional()
    .describe("The share that the agent came through. Only with this can `allow` cover a share's execute calls."),
});

export type Scope = z.infer<typeof scopeSchema>;

const ruleSchema = z.strictObject({
  action: z.enum(["allow", "ask", "deny"]).describe("Run the call, hold it for review, or refuse it."),
  ...scopeSchema.shape,
});

export type Rule = z.infer<typeof ruleSchema>;

export const policySection = {
  policy: z
    .strictObject({
      preset: z
        .enum(["always_ask", "trusted", "never_ask"])
        .default("always_ask")
        .describe("For execute calls that no rule matches: ask, allow them in trusted projects, or allow them all."),
      rules: z.array(ruleSchema).default([]).describe("The first rule that matches a call decides it."),
      notify: z.boolean().default(true).describe("Announce a waiting call with a desktop notification."),
      elicit: z.boolean().default(true).describe("Also ask in the agent's own client, if it offers elicitation."),
    })
    .prefault({})
    .describe("Which calls run at once, wait for your review, or are refused."),
  callLog: z
    .strictObject({
      maxMib: z.int().min(1).default(256).describe("Most disk space for the log. The oldest entries go first."),
    })
    .prefault({})
    .describe("The record of every call, shown by `rigctl log`."),
};
