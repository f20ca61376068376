import { statSync } from "node:fs";
import { expect, test } from "vitest";
import { shop, user } from "../code/project.ts";

test("a rename keeps a file's owner and extended attributes", async () => {
  const { box, root, agent } = await shop({ "a.ts": user() });
  const python = (code) => box.run("python3", ["-c", `import os; ${code}`], { cwd: root });
  await python("os.chown('a.ts', 1234, 5678); os.setxattr('a.ts', 'user.mark', b'kept')");
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello" })).toMatch(/^Renamed/);
  expect(statSync(`${root}/a.ts`)).toMatchObject({ uid: 1234, gid: 5678 });
  expect((await python("print(os.getxattr('a.ts', 'user.mark'))")).stdout).toBe("b'kept'\n");
});

test("a file gains no access list from the folder that its draft was made in", async () => {
  const { box, root, agent } = await shop({ "a.ts": user() });
  const python = (code) => box.run("python3", ["-c", `import os, struct; ${code}`], { cwd: root });
  // The owner, the user 1234, the group, the mask and others, as the kernel stores them.
  const entries = "[(1, 7, -1), (2, 7, 1234), (4, 0, -1), (16, 7, -1), (32, 0, -1)]";
  const list = `struct.pack('<I', 2) + b''.join(struct.pack('<HHi', *each) for each in ${entries})`;
  expect((await python(`os.setxattr('../.rig', 'system.posix_acl_default', ${list})`)).code).toBe(0);
  expect(await agent.text("rename_symbol", { symbol: "greet", new_name: "hello" })).toMatch(/^Renamed/);
  expect((await python("print(os.listxattr('a.ts'))")).stdout).toBe("[]\n");
});
