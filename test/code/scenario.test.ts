import { test } from "vitest";
import { CODE_PROJECTS, createCodeProject, runCodeScenario } from "../support/code-scenario.ts";
import { sandbox } from "../support/fixture.ts";

test.for([
  ["watched", {}],
  ["past the limit of watches", { maxWatchedFolders: 1 }],
])("the included TypeScript server passes the scenario, %s", async ([, config]) => {
  const box = sandbox({ config });
  const project = CODE_PROJECTS.typescript;
  const root = createCodeProject(box, project);
  const agent = await box.agent({ cwd: root });
  await runCodeScenario({ box, agent, root, project, answeredBy: /^Answered by headless \(tsc\)\.$/ });
});
