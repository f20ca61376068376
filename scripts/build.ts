import { writeFileSync } from "node:fs";
import { configJsonSchema } from "../src/config/schema.ts";
import { buildComponents } from "./build/components.ts";
import { buildDaemon, buildPrecompiled, buildShim } from "./build/executables.ts";
import { buildExtension } from "./build/extension.ts";
import { copyGrammars } from "./build/grammars.ts";
import { thirdPartyNotices } from "./build/notices.ts";
import { buildUi } from "./build/ui.ts";

const inputs = await Promise.all([
  buildShim(),
  buildDaemon(),
  buildPrecompiled("rigctl", "src/cli/main.ts"),
  buildComponents(),
  buildUi(),
  copyGrammars(),
  buildExtension(),
]);
writeFileSync("dist/config.schema.json", `${JSON.stringify(configJsonSchema(), null, 2)}\n`);
writeFileSync("dist/THIRD-PARTY-NOTICES.txt", thirdPartyNotices(inputs.flat()));
