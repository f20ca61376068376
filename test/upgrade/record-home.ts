// Has a release's executables fill a throw-away home, and keeps what they wrote for homes.test.ts:
//   npx tsx test/upgrade/record-home.ts BUILT_CHECKOUT test/upgrade/homes/NAME.json
// homes/0.1.0.json is from commit 73980c1, on Linux. A recording is never edited, and each release may add one.
import assert from "node:assert/strict";
import { cpSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import which from "which";
import { addProgram } from "../setup/user.ts";
import { stdioServer } from "../support/mcp-server.ts";
import { executable } from "../support/package.ts";
import { rigctlAtTerminal } from "../support/pty.ts";
import { approveWaiting } from "../support/review.ts";
import { Sandbox } from "../support/sandbox.ts";
import { surround } from "./surroundings.ts";

const [checkout, output] = process.argv.slice(2);
const [far, box] = [new Sandbox(), new Sandbox()];

async function rigctl(line, cwd = ".") {
  const { code, text } = await rigctlAtTerminal(box, line.split(" "), { cwd });
  assert.equal(code, 0, text);
}

const filesIn = (folder) =>
  readdirSync(box.path(folder), { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name));
const texts = (files) =>
  Object.fromEntries(files.map((file) => [relative(box.home, file), readFileSync(file, "utf8")]));

try {
  // From a copy, and through scripts in the home, so that no path of this machine is recorded.
  box.install = join(box.root, "package");
  for (const name of ["dist", "skill", "package.json"])
    cpSync(join(checkout, name), join(box.install, name), { recursive: true });
  box.env.PATH = box.files("bin");
  for (const name of ["git", "ps", "script"]) symlinkSync(which.sync(name), box.path("bin", name));
  const { command, args } = stdioServer("/dev/null");
  addProgram(box, "notes", `exec '${[command, ...args].join("' '")}'`);
  addProgram(box, "far", `HOME='${far.home}' exec '${command}' '${executable("rig-mcp", box.install)}' --link`);
  surround(box);
  far.install = box.install;
  await far.rigctl(["call", "list_projects"], { cwd: far.repository("depot") });

  const policy = {
    rules: [
      { action: "deny", tool: "notes__fail" },
      { action: "ask", tool: "notes__reply" },
    ],
  };
  const ides = { onlyPaths: true, paths: [box.path("ides/goland-2026.2")] };
  box.configure(`// mine\n${JSON.stringify({ maxTools: 70, policy, ides }, null, 2)}\n`);
  // The first to be seen gets the plain name, which a new daemon could not work out again.
  await rigctl("call list_projects", "work/shop");
  await rigctl("call list_projects", "play/shop");
  await rigctl(`trust ${box.path("work/shop")}`);
  await rigctl("setup --yes claude codex gemini");
  await rigctl("provision goland --yes --plugin org.example.lint");
  await rigctl(`endpoint add notes -e TOKEN=hunter2 -- ${box.path("bin/notes")}`);
  await rigctl(`remote add box --command -- ${box.path("bin/far")}`);
  await rigctl("share shop --as /workspace");
  await rigctl("allow steroid_execute_code --project shop --for 10h");
  await rigctl("pause");
  await rigctl("call notes__echo");
  await box.rigctl(["call", "notes__fail"]);
  const reviewed = box.rigctl([
    "call",
    "notes__reply",
    "--args",
    '{"result":{"content":[{"type":"text","text":"seen"}]}}',
  ]);
  await approveWaiting(box);
  await reviewed;
  await rigctl("projects");
  await rigctl("stop");

  const journals = filesIn(".rig/state").filter((file) => file.endsWith("-journal.json"));
  const edited = journals.flatMap((file) => JSON.parse(readFileSync(file, "utf8")).entries.map(({ file }) => file));
  const plugins = JSON.parse(box.read(".rig/state/jetbrains-plugins.json")).installed.flatMap(({ folder }) =>
    filesIn(folder),
  );
  const recording = {
    home: box.home,
    recordedAt: Date.now(),
    rigs: texts([box.path(".rig/config.json"), ...filesIn(".rig/state"), ...filesIn(".rig/logs/calls")]),
    edited: texts([...edited, ...plugins]),
  };
  writeFileSync(output, `${JSON.stringify(recording, null, 2)}\n`);
} finally {
  await box.dispose();
  await far.dispose();
}
