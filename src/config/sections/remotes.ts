import { isAbsolute, resolve } from "node:path";
import * as z from "zod";
import { userHome } from "../../common/home.ts";

/** It appears in project names, file names and commands. */
const NAME = /^[A-Za-z0-9][\w.-]{0,39}$/;

const name = z.string().regex(NAME, "must be up to 40 letters, digits and _.- and start with a letter or digit");

const absolutePath = z
  .string()
  .refine((path) => isAbsolute(path) && resolve(path) !== "/", "must be an absolute path other than /")
  .overwrite((path) => resolve(path));

/** On this machine, where `~` has a meaning. */
const localPath = z
  .string()
  .overwrite((path) => path.replace(/^~(?=\/)/, () => userHome()))
  .pipe(absolutePath);

const command = {
  command: z.string().min(1).optional(),
  args: z.array(z.string()).optional().describe("The arguments of `command`."),
  env: z.record(z.string(), z.string()).optional().describe("Variables added to the command's environment."),
};

export const remoteSchema = z
  .strictObject({
    name: name.describe("Its projects appear as `<name>/<project>`."),
    ssh: z
      .string()
      .regex(/^[\w[][\w.@:/%+[\]-]*$/, "must be an ssh destination such as me@host or ssh://host:2222")
      .optional()
      .describe("The destination, as you would give it to ssh."),
    bin: z
      .string()
      .regex(/^\/[\w ./:@+-]*$/, "must be absolute folders, joined by colons, in letters, digits, spaces and _.@+-")
      .optional()
      .describe("Folders on the remote that hold rig-mcp and node, where the PATH of an ssh command lacks them."),
    ...command,
    command: command.command.describe("In place of `ssh`: any executable that ends up running `rig-mcp --link`."),
    paths: z
      .array(
        z.strictObject({
          local: localPath.describe("The folder as agents here know it."),
          remote: absolutePath.describe("The same folder on the remote."),
        }),
      )
      .optional()
      .describe("Folders that both machines see, under different paths."),
    heartbeatMs: z
      .int()
      .min(100)
      .max(600_000)
      .optional()
      .describe("Time between checks of the link, 15000 by default. A check may take twice as long."),
  })
  .refine((remote) => (remote.ssh === undefined) !== (remote.command === undefined), 'needs either "ssh" or "command"')
  .refine(({ ssh, args }) => !(ssh && args), '"args" goes with "command"; options for ssh belong in ~/.ssh/config')
  .refine(({ ssh, bin }) => ssh || !bin, '"bin" goes with "ssh"');

export const shareSchema = z
  .strictObject({
    name: name.describe("Names the share in review, in the log and in `rigctl allow --share`."),
    path: localPath.describe("The real path of the project's folder on this machine."),
    as: absolutePath.describe("The same folder as the agent behind the share knows it."),
    socket: localPath.optional().describe("Where to listen; by default in a folder of its own in rig's home."),
    ...command,
    command: command.command.describe("In place of a socket: an executable that ends up running `rig-mcp --listen`."),
    readOnly: z.boolean().optional().describe("Refuse every tool that edits or executes."),
    tools: z
      .array(z.string())
      .optional()
      .describe("IDE tools to offer beside those that rig knows to stay in the project; * matches anything."),
  })
  .refine((share) => !(share.socket && share.command), 'takes "socket" or "command", not both');

export type RemoteSettings = z.infer<typeof remoteSchema>;
export type ShareSettings = z.infer<typeof shareSchema>;

function namedOnce(entries: readonly { name: string }[], context: z.RefinementCtx): void {
  const seen = new Set<string>();
  for (const [index, entry] of entries.entries()) {
    if (seen.has(entry.name)) context.addIssue({ code: "custom", path: [index, "name"], message: "is used twice" });
    seen.add(entry.name);
  }
}

export const remotesSection = {
  remotes: z.array(remoteSchema).superRefine(namedOnce).default([]).describe("Other machines that run rig."),
  shares: z
    .array(shareSchema)
    .superRefine(namedOnce)
    .default([])
    .describe("Projects given, one each, to containers and other machines."),
  mdns: z
    .strictObject({
      advertise: z.boolean().default(false).describe("Tell the local network that this rig is reachable by ssh."),
      name: name.optional().describe("The name to advertise; the host's name by default."),
      sshPort: z.int().min(1).max(65_535).default(22).describe("The port that this machine's sshd listens on."),
    })
    .prefault({})
    .describe("What `rigctl remote discover` on other machines hears of this one."),
};
