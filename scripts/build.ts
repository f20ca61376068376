import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../src/config/schema.ts";
import { bundle } from "./build/bundle.ts";
import { buildExtension } from "./build/extension.ts";
import { thirdPartyNotices } from "./build/notices.ts";
import { reflectionProtos } from "./build/reflection.ts";
import { buildUi } from "./build/ui.ts";

const EXECUTABLES = { "rig-mcp": "src/shim/main.ts", rigd: "src/daemon/main.ts", rigctl: "src/cli/main.ts" };

const inputs = await Promise.all([
  ...Object.entries(EXECUTABLES).map(([name, entry]) =>
    bundle(entry, `dist/${name}.cjs`, { banner: { js: "#!/usr/bin/env node" }, plugins: [reflectionProtos] }),
  ),
  buildUi(),
  buildExtension(),
]);
writeFileSync("dist/config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", thirdPartyNotices(inputs.flat()));
