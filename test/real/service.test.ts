import { readlinkSync } from "node:fs";
import { expect, test } from "vitest";
import which from "which";
import { addServiceManager, user } from "../setup/user.ts";
import { ROOT } from "../support/package.ts";

test("systemd's own tools accept the unit, as shipped and as installed in an odd home", async () => {
  const box = user({ home: `it's 100% $odd "é"` });
  addServiceManager(box, "systemctl");
  expect((await box.rigctl(["service", "install"])).code).toBe(0);
  const unit = box.path(".config/systemd/user/rigd.service");
  const env = { XDG_RUNTIME_DIR: box.files("../run"), SYSTEMD_OFFLINE: "1" };
  // Without --recursive-errors=no, a misspelt key only warns.
  const verify = (file, more = {}) =>
    box.run(which.sync("systemd-analyze"), ["--user", "--man=no", "--recursive-errors=no", "verify", file], {
      env: { ...env, ...more },
    });
  expect(await verify(`${ROOT}/systemd/rigd.service`)).toMatchObject({ code: 0 });
  expect(await verify(unit)).toMatchObject({ code: 0 });

  // At this level it prints the unit as it has understood it.
  const { stdout } = await verify(unit, { SYSTEMD_LOG_LEVEL: "debug" });
  expect(stdout).toContain(`Environment: HOME=${box.home}\n`);
  expect(stdout).toContain("KillMode: process\n");

  await box.run(which.sync("systemctl"), ["--user", "enable", "rigd.service"], { env });
  expect(readlinkSync(box.path(".config/systemd/user/default.target.wants/rigd.service"))).toBe(unit);
});
