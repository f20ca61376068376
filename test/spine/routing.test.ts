import { mkdirSync, rmSync, symlinkSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import fc from "fast-check";
import { pino } from "pino";
import { afterEach, expect, test, vi } from "vitest";
import { ProjectFinder } from "../../src/daemon/calls/project-finder.ts";
import { mergeTraits } from "../../src/daemon/model/ide-traits.ts";
import { LiveRegistry } from "../../src/daemon/registry/registry.ts";
import { rankBackends } from "../../src/daemon/routing/backend.ts";
import { sandbox } from "../support/fixture.ts";

afterEach(() => vi.unstubAllEnvs());

/** The real registry and finder over a real disk, with these folders open in an IDE. */
function routerFor(home, open = []) {
  vi.stubEnv("HOME", home);
  vi.stubEnv("RIG_HOME", join(home, ".rig"));
  const registry = new LiveRegistry(pino({ enabled: false }));
  registry.put({
    name: "ide",
    role: "ide",
    kind: "jetbrains",
    product: "IDE",
    state: "ready",
    ide: { id: "idea" },
    projects: open,
    tools: [],
  });
  const finder = new ProjectFinder({
    registry,
    ideTraits: mergeTraits([]),
    presence: { scanned: async () => {}, rescan: async () => {} },
  });
  const route = async ({ cwd = "/", agent = { cwd }, name, input = {}, toolClass = "read" }) => {
    const call = { agent, arguments: input, class: toolClass, notes: [] };
    try {
      const { project, pin } = await finder.find(call, name);
      return { path: project.path, name: project.name, pin, notes: call.notes };
    } catch (error) {
      return { refused: error.code ?? error, text: error.text };
    }
  };
  return { registry, route };
}

const step = fc.record({
  kind: fc.constantFrom("clone", "worktree", "submodule"),
  folder: fc.constantFrom("shop", "shop", "my shop", "店", "a@b", "a-b", "x:y~z"),
  parent: fc.nat(),
  nested: fc.boolean(),
  origin: fc.nat(),
  open: fc.boolean(),
});

/** Makes the checkouts with git, and notes for each which one it lies in. */
function build(box, home, steps) {
  const library = box.repository(join(home, "library"));
  const checkouts = [];
  for (const [index, { kind, folder, parent, nested, origin, open }] of steps.entries()) {
    const outer = nested || kind === "submodule" ? checkouts[parent % checkouts.length] : undefined;
    const path = join(outer?.path ?? home, `in${index}`, index % 2 ? "work" : "play", folder);
    const clones = checkouts.filter((each) => each.kind === "clone");
    const main = kind === "worktree" ? clones[origin % clones.length] : undefined;
    if (main) box.worktree(main.path, path);
    else if (kind === "submodule" && outer)
      box.git(outer.path, "submodule", "add", "-q", "-f", library, path.slice(outer.path.length + 1));
    else box.repository(path);
    mkdirSync(join(path, "src"));
    checkouts.push({
      path,
      outer,
      main,
      open,
      kind: main ? "worktree" : kind === "submodule" && outer ? kind : "clone",
    });
  }
  return checkouts;
}

/** The rule, stated over the tree that was built rather than over paths. */
function expectedProject(checkout) {
  for (let each = checkout; each; each = each.kind === "worktree" ? undefined : each.outer) if (each.open) return each;
  return checkout;
}

test("names and routing hold over random layouts of clones, worktrees and submodules", async () => {
  const box = sandbox();
  let runs = 0;
  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 7 }), async (steps) => {
    const home = box.files(`run${++runs}`);
    const checkouts = build(box, home, steps);
    const { registry, route } = routerFor(
      home,
      checkouts.filter(({ open }) => open).map(({ path }) => path),
    );
    const names = checkouts.map(({ path }) => registry.project(path).name);
    expect(new Set(names).size).toBe(names.length);

    for (const [index, checkout] of checkouts.entries()) {
      const { path } = expectedProject(checkout);
      const file = join(checkout.path, "src", "new.ts");
      expect(await route({ cwd: join(checkout.path, "src") })).toMatchObject({ path });
      expect(await route({ name: checkout.path })).toMatchObject({ path });
      expect(await route({ cwd: checkouts[0].path, input: { filePath: file }, toolClass: "edit" })).toMatchObject({
        path,
      });
      expect(await route({ name: `${names[index]}:idea` })).toMatchObject({ path: checkout.path, pin: "idea" });
      const plain = basename(checkout.path).replace(/[@~:]/g, "-");
      const start = checkout.main ? `${registry.project(checkout.main.path).name}@${plain}` : plain;
      expect(`${names[index]}~`.startsWith(`${start}~`)).toBe(true);
      if (checkout.kind !== "worktree") continue;
      for (const other of names.filter((name) => name !== names[index])) {
        expect(await route({ name: other, input: { filePath: file } })).toMatchObject({ refused: "project_mismatch" });
      }
    }

    const restarted = routerFor(home).registry;
    expect(
      checkouts
        .toReversed()
        .map(({ path }) => restarted.project(path).name)
        .reverse(),
    ).toEqual(names);
  });
  await fc.assert(property, { seed: 20270102, numRuns: 25 });
});

test("a second shop is named after its parent, and a name moves only when its folder has gone", async () => {
  const box = sandbox();
  const [first, second, third] = ["play/shop", "work/shop", "old/shop"].map((folder) => box.repository(folder));
  const { registry, route } = routerFor(box.home);
  const worktree = box.worktree("work/shop", "fix-login");
  expect([first, second, worktree].map((path) => registry.project(path).name)).toEqual([
    "shop",
    "shop~work",
    "shop~work@fix-login",
  ]);
  rmSync(first, { recursive: true });
  expect(registry.projects().map(({ name }) => name)).toEqual(["shop~work", "shop~work@fix-login"]);
  expect(await route({ name: "shop" })).toMatchObject({ refused: "unknown_project" });
  expect([second, third].map((path) => registry.project(path).name)).toEqual(["shop~work", "shop"]);
});

test("an unnamed call from a checkout that has worktrees reads with a note, and edits nothing", async () => {
  const box = sandbox();
  const shop = box.repository("shop");
  const { route } = routerFor(box.home, [shop]);
  const agent = { cwd: shop };
  expect(await route({ agent, toolClass: "edit" })).toMatchObject({ path: shop, notes: [] });
  const worktree = box.worktree("shop", "shop/.trees/fix");
  expect(await route({ agent })).toMatchObject({
    path: shop,
    notes: [expect.stringContaining("This answer is for shop")],
  });
  expect(await route({ agent, toolClass: "edit" })).toMatchObject({
    refused: "ambiguous_project",
    text: expect.stringContaining("shop@fix"),
  });
  expect(await route({ agent, name: "shop", toolClass: "edit" })).toMatchObject({ path: shop });

  for (const pathInProject of [".trees/fix/new.ts", `../${basename(box.repository("blog"))}/a.ts`]) {
    expect(await route({ name: "shop", input: { pathInProject } })).toMatchObject({ refused: "project_mismatch" });
  }

  const inWorktree = { cwd: worktree };
  expect(await route({ agent: inWorktree, toolClass: "edit" })).toMatchObject({ path: worktree });
  rmSync(worktree, { recursive: true });
  expect(await route({ agent: inWorktree, toolClass: "edit" })).toMatchObject({ refused: "unknown_project" });
  expect(await route({ name: worktree })).toMatchObject({ refused: "unknown_project" });
  const inside = { input: { file: join(worktree, "a.ts") }, toolClass: "edit" };
  expect(await route({ agent: inWorktree, ...inside })).toMatchObject({ refused: "unknown_project" });
});

test("home is never a project, a symlink leads to the real one, and doubt is refused", async () => {
  const box = sandbox();
  box.repository(".");
  const app = dirname(box.files("app/src", { "../go.mod": "", "main.go": "", "../only-at-root.go": "" }));
  symlinkSync(app, box.path("link"));
  const { route } = routerFor(box.home, [box.home]);
  expect(await route({ cwd: box.files("notes") })).toMatchObject({ refused: "unknown_project" });
  expect(await route({ name: "/" })).toMatchObject({ refused: "unknown_project" });
  expect(await route({ cwd: join(app, "src") })).toMatchObject({ path: app });
  expect(await route({ name: box.path("link") })).toMatchObject({ path: app, name: "app" });
  expect(await route({ name: "./app" })).toMatchObject({ refused: "unknown_project" });
  expect(await route({ name: "apq" })).toMatchObject({ text: expect.stringContaining('Did you mean "app"?') });
  expect(await route({ name: join(app, "src"), input: { file: "main.go" } })).toMatchObject({
    refused: "ambiguous_project",
  });
  expect(await route({ name: join(app, "src"), input: { file: "only-at-root.go" } })).toMatchObject({ path: app });
  const library = join(box.files("go/pkg/mod/lib@v1", { "go.mod": "" }), "lib.go");
  for (const name of ["app", undefined])
    expect(await route({ cwd: app, name, input: { file: library } })).toMatchObject({ path: app });
  const other = box.repository("other");
  expect(await route({ input: { files: [join(app, "a"), join(other, "b")] } })).toMatchObject({
    refused: "project_mismatch",
  });
  expect(await route({ name: "app", input: { hunks: [{ file_path: join(other, "b") }] } })).toMatchObject({
    refused: "project_mismatch",
  });
});

test("backends rank by language, preference, fit, last use and then a stable order", () => {
  const ide = (id, suits) => ({ name: `${id}-1`, role: "ide", kind: "jetbrains", ide: { id }, suits: () => suits });
  const backends = [
    { name: "headless", kind: "headless", role: "headless" },
    ide("webstorm", false),
    ide("idea"),
    ide("goland", true),
    ide("clion"),
  ];
  const best = (preferences) => {
    const { ranked, why } = rankBackends(backends, { prefer: [], ...preferences });
    return `${ranked[0].name}: ${why}`;
  };
  expect(best({})).toBe("clion-1: first in the stable order");
  expect(best({ lastUsed: "idea" })).toBe("idea-1: last used by this agent");
  expect(best({ lastUsed: "idea", file: "a.go" })).toBe("goland-1: suits the file");
  expect(best({ file: "a.go", prefer: ["webstorm", "headless"] })).toBe("headless: preferred in the config");
});
