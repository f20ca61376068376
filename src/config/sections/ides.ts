import * as z from "zod";

const userPath = z.string().regex(/^~?\//, "must start with / or ~/");

export const idesSection = {
  ides: z
    .strictObject({
      autoLaunch: z
        .boolean()
        .default(true)
        .describe("Launch an IDE for a call that needs one. `open_project` and `rigctl open` launch either way."),
      autoProvision: z
        .boolean()
        .default(true)
        .describe("Provision an IDE before launching it. Off, only `rigctl provision` changes an IDE's settings."),
      launchTimeoutMs: z
        .int()
        .positive()
        .max(3_600_000)
        .default(180_000)
        .describe("A launch fails if the project does not answer within this time."),
      crashLoopLimit: z
        .int()
        .positive()
        .default(3)
        .describe("Most automatic launches of one project in one IDE within ten minutes."),
      paths: z
        .array(userPath)
        .default([])
        .describe("Folders or executables of IDEs that rig does not find by itself, or is to use before others."),
      onlyPaths: z.boolean().default(false).describe("Launch and provision no IDE but those in `paths`."),
      projects: z
        .record(z.string().min(1), z.string().min(1))
        .default({})
        .describe('The IDE to launch for a project, by name or path, with * as a wildcard: {"shop*": "goland"}.'),
    })
    .prefault({})
    .describe("How IDEs are found and launched."),
};
