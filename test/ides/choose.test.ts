import { expect, test } from "vitest";
import { recentProjectsXml } from "../doubles/jetbrains/products.ts";
import { until } from "../support/until.ts";
import { learnTools, withIdes } from "./support.ts";

const PRODUCTS = ["idea", "goland", "pycharm", "rider", "webstorm"].map((product) => ({ product, reopen: false }));

const opener = (agent) => async (path) =>
  /in (.*) 2026\.2, chosen because (.*)\./.exec(await agent.text("open_project", { path }))?.slice(1);

test("a project's files choose the IDE, and Rider is given the solution", async () => {
  const { box, ides } = withIdes(PRODUCTS);
  const open = opener(await box.agent());
  for (const [file, product] of [
    ["go.mod", "GoLand"],
    ["pom.xml", "IntelliJ IDEA"],
    ["pyproject.toml", "PyCharm"],
    ["Shop.sln", "JetBrains Rider"],
    ["package.json", "WebStorm"],
  ]) {
    const folder = box.files(`with-${file}`, { [file]: "", "package.json": "{}" });
    expect(await open(folder)).toEqual([product, `the project has ${file}`]);
  }
  expect(ides[3].events("start")[0].args).toEqual([box.path("with-Shop.sln/Shop.sln")]);
});

test("the config, the last IDE, a sibling worktree and recent projects each beat what follows them", async () => {
  const { box, ides, configure } = withIdes(PRODUCTS);
  const shop = box.repository("shop", { "go.mod": "" });
  const recentIn = (ide, path, at) =>
    box.files(ide.folders.config, { "options/recentProjects.xml": recentProjectsXml([[path, { at }]], box.home) });
  recentIn(ides[0], shop, 1000);
  recentIn(ides[2], shop, 2000);
  const open = opener(await box.agent());
  expect(await open(shop)).toEqual(["PyCharm", "the project is among its recent projects"]);

  const worktree = box.worktree("shop", "fix");
  recentIn(ides[0], worktree, 3000);
  expect(await open(worktree)).toEqual(["PyCharm", "it last had shop, of the same repository"]);
  await box.rigctl(["close"]);
  expect(await open(shop)).toEqual(["PyCharm", "it had the project last"]);

  configure({ projects: { "shop@*": "rider" } }, { prefer: ["steroid", "webstorm"] });
  await box.rigctl(["close"]);
  expect(await open(shop)).toEqual(["WebStorm", "the config prefers it"]);
  expect(await open(worktree)).toEqual(["JetBrains Rider", "ides.projects in the config names it"]);
});

test("a call launches the pinned IDE, and nothing if no IDE has the tool's server", async () => {
  const { box, ides, configure } = withIdes([{}, { product: "pycharm" }, { product: "clion", version: "2025.1" }]);
  const agent = await box.agent();
  await learnTools(box, ides[0], agent);
  const shop = box.files("shop", { "go.mod": "" });
  await agent.json("get_project_modules", { project_name: `${shop}:pycharm` });
  expect(ides.map((ide) => ide.isRunning)).toEqual([false, true, false]);

  configure({ paths: [ides[2].folder] });
  await until("the config is read", async () => (await agent.json("list_projects")).launchable.length === 0);
  const answer = await agent.text("get_project_modules", { project_name: box.files("other") });
  expect(answer).toMatch(/project_not_open.*CLion 2025.1 has no MCP server/s);
});
