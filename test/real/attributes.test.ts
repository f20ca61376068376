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
