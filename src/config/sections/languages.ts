import * as z from "zod";

const json = z.record(z.string(), z.unknown());

const languageSchema = z.strictObject({
  extensions: z
    .array(
      z
        .string()
        .regex(/^\.[\w+-]+$/, 'must be one extension with its dot, such as ".rb"')
        .toLowerCase(),
    )
    .min(1)
    .optional()
    .describe("The extensions of its files. Needed for a language of your own."),
  command: z
    .string()
    .min(1)
    .optional()
    .describe("The server's executable: a name on PATH, or an absolute path. Needed for a language of your own."),
  args: z
    .array(z.string())
    .optional()
    .describe("Its arguments, in place of rig's. The server must speak LSP on stdio."),
  env: z.record(z.string(), z.string()).optional().describe("Variables added to its environment."),
  manifests: z
    .array(z.string())
    .optional()
    .describe("Names of the files, such as Gemfile, whose change restarts the server."),
  initializationOptions: json.optional().describe("Merged into those that rig sends."),
  settings: json.optional().describe("Merged into the settings that the server asks for, nested by section."),
  libraries: z
    .array(z.string().startsWith("/", "must be an absolute path"))
    .optional()
    .describe("Folders outside a share that its server may read, beside those that rig knows as the toolchain's."),
  online: z
    .boolean()
    .optional()
    .describe("Lets the Go, Rust or Java server download what the build needs. False by default."),
  runsProjectCode: z
    .boolean()
    .optional()
    .describe("Whether the server starts only in a trusted folder. True by default for a language of your own."),
});

export type LanguageSettings = z.infer<typeof languageSchema>;

const BUILT_IN = ["typescript", "python", "go", "rust", "cpp", "java"] as const;

export type BuiltInLanguage = (typeof BUILT_IN)[number];

export const languagesSection = {
  languages: z
    .record(z.string().regex(/^[a-z][a-z0-9_+-]*$/, "must be an LSP language id, such as ruby"), languageSchema)
    .superRefine((languages, context) => {
      for (const [id, { command, extensions }] of Object.entries(languages)) {
        if (BUILT_IN.includes(id as BuiltInLanguage) || (command && extensions)) continue;
        const message = `needs "command" and "extensions", since it is none of ${BUILT_IN.join(", ")}`;
        context.addIssue({ code: "custom", path: [id], message });
      }
    })
    .default({})
    .describe(`Language servers by LSP language id: changes to the built-in ${BUILT_IN.join(", ")}, and your own.`),
  maxLanguageServers: z
    .int()
    .min(1)
    .default(8)
    .describe("Most language servers at a time. Past it, the one unused for longest stops."),
  languageServerIdleMs: z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .default(15 * 60_000)
    .describe("A language server stops after this long without a call."),
  languageServerWaitMs: z
    .int()
    .positive()
    .max(2 ** 31 - 1)
    .default(120_000)
    .describe("How long a call waits for a language server to load, and for each answer."),
  maxWatchedFolders: z
    .int()
    .min(0)
    .default(20_000)
    .describe("Most folders watched for changes, over all projects. Any others are read again for every call."),
};
