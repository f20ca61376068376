import { installIde } from "../support/jetbrains.ts";

/** The user's own files before rig came, with habits that an undo must give back. */
export const ORIGINALS = {
  ".claude.json": '{\r\n\t"theme": "größer",\r\n\t"mcpServers": {"mine": {"command": "x"}}\r\n}',
  ".codex/config.toml": '# mine\nmodel = "m"   # aligned\n',
  ".gemini/settings.json": '\uFEFF// mine\n{ "mcpServers": { "rig": { "command": "/opt/rig-mcp" }, }, }\n',
  ".config/JetBrains/GoLand2026.2/options/mcpServer.xml": "<application>\n  <!-- mine -->\n</application>\n",
};

/** What a recorded home had around it that is not rig's: projects, an IDE and the user's files. */
export function surround(box) {
  for (const folder of ["work/shop", "play/shop"]) box.repository(folder);
  installIde(box, { mcp: false });
  box.files(".", ORIGINALS);
}
