import * as z from "zod";

const ENDPOINT_ID = /^[a-z][a-z0-9_]*$/;

const fields = z.strictObject({
  id: z.string().regex(ENDPOINT_ID, `must match ${ENDPOINT_ID.source}`).describe("Prefix of the server's tools."),
  url: z
    .url({ protocol: /^https?$/, error: "must be an http or https URL" })
    .optional()
    .describe("Address of a Streamable HTTP or SSE server."),
  headers: z
    .record(
      z.string().regex(/^[\w!#$%&'*+.^`|~-]+$/, "is not a valid header name"),
      z.string().regex(/^[\t\x20-\x7e\x80-\xff]*$/, "is not a valid header value"),
    )
    .optional()
    .describe("Sent with every request. Values never appear in logs or output."),
  connectTimeoutMs: z.int().positive().max(600_000).optional().describe("Time for the handshake; 10000 by default."),
  command: z.string().min(1).optional().describe("Executable of a stdio server, in place of `url`."),
  args: z.array(z.string()).optional().describe("Its arguments."),
  env: z.record(z.string(), z.string()).optional().describe("Variables added to its environment."),
});

export const endpointSchema = fields.refine(({ url, command }) => (url === undefined) !== (command === undefined), {
  error: 'needs either "url" or "command"',
});

export type EndpointSettings = z.infer<typeof endpointSchema>;

export const endpointsSection = {
  endpoints: z
    .array(endpointSchema)
    .superRefine((endpoints, context) => {
      for (const [index, { id }] of endpoints.entries()) {
        if (endpoints.findIndex((other) => other.id === id) === index) continue;
        context.addIssue({ code: "custom", path: [index, "id"], message: `"${id}" is used twice` });
      }
    })
    .default([])
    .describe("MCP servers that discovery cannot find."),
};
