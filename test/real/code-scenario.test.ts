import { test } from "vitest";
import { CODE_PROJECTS, createCodeProject, runCodeScenario } from "../support/code-scenario.ts";
import { sandboxWithServers, trust } from "./code-tools.ts";

test.for([
  { server: "tsc", language: "typescript" },
  { server: "pyright", language: "python", python: "pyright", without: ["find_implementations"] },
  { server: "basedpyright", language: "python", python: "basedpyright" },
  { server: "gopls", language: "go" },
  { server: "rust-analyzer", language: "rust", trusted: true },
  { server: "clangd", language: "cpp" },
  { server: "jdtls", language: "java", trusted: true },
])("$server passes the scenario", async ({ server, language, python, trusted, without }) => {
  const box = sandboxWithServers({ python });
  const project = CODE_PROJECTS[language];
  const root = createCodeProject(box, project);
  if (trusted) await trust(box, root);
  const agent = await box.agent({ cwd: root });
  await runCodeScenario({ box, agent, root, project, without, answeredBy: new RegExp(`headless \\(${server}`) });
});
