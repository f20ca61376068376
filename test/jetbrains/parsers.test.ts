import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { parseInstanceFile, parseLock } from "../../src/daemon/backends/jetbrains/install/markers.ts";
import {
  baselineOf,
  productOf,
  productOfFolder,
  suitsFile,
} from "../../src/daemon/backends/jetbrains/install/products.ts";
import {
  projectsInBuiltInRefusal,
  projectsInPluginRefusal,
} from "../../src/daemon/backends/jetbrains/servers/refusals.ts";
import { parseMarker } from "../../src/daemon/backends/jetbrains/steroid/markers.ts";

const holds = (...parts) => fc.assert(fc.property(...parts), { seed: 64342, numRuns: 300 });

const pid = fc.integer({ min: 1, max: 2 ** 22 });
const port = fc.integer({ min: 1024, max: 65535 });
const token = fc.stringMatching(/^[0-9a-f]{32}$/);
const path = fc.string({ unit: "binary" }).map((name) => `/home/${name.replaceAll("\0", "")}`);
const ide = { name: "GoLand", version: "2026.1", build: "GO-261.1.2" };

const instanceFile = (number, projects) => ({
  pid: number,
  paths: { config: "/config", installDir: "/opt/goland" },
  ideInfo: { productName: ide.name, fullVersion: ide.version, buildNumber: ide.build },
  properties: projects.length > 0 ? { openProjectPaths: projects } : {},
});

/** Each generation of Steroid's marker, with the bridge's path and whether it has a token. */
function markers(number, origin, secret) {
  const [mcpUrl, headers] = [`${origin}/mcp`, { Authorization: `Bearer ${secret}` }];
  const json = (rest) => JSON.stringify({ schema: 1, pid: number, ide, ...rest }, null, 2);
  const devrigEndpoint = { rpcBaseUrl: `${origin}/api/v1`, headers };
  return [
    [`${mcpUrl}\n\nMCP Steroid Server\nIDE Version: ${ide.version}\nIDE Build: ${ide.build}\n`, "/npx/v1", {}],
    [json({ mcpUrl, token: secret }), "/npx/v1", headers],
    [json({ mcpSteroidServer: { mcpUrl, headers }, devrigEndpoint: null }), "/npx/v1", headers],
    [json({ mcpSteroidServer: null, devrigEndpoint }), "/api/v1", headers],
    [json({ mcpSteroidServer: { mcpUrl, headers }, devrigEndpoint, role: "monolith" }), "/api/v1", headers],
  ];
}

/** The JSON with one value, at any depth, replaced by any other. */
function damaged(value) {
  if (typeof value !== "object" || value === null || Object.keys(value).length === 0) return fc.jsonValue();
  const inMember = (key) =>
    damaged(value[key]).map((member) => Object.assign(structuredClone(value), { [key]: member }));
  return fc.oneof(fc.jsonValue(), ...Object.keys(value).map(inMember));
}

describe("Steroid's markers", () => {
  test("every generation gives its port, bridge and build, with either line ending", () => {
    holds(pid, port, token, fc.constantFrom("\n", "\r\n"), (number, at, secret, ending) => {
      for (const [text, bridgePath, headers] of markers(number, `http://localhost:${at}`, secret)) {
        expect(parseMarker(text.replaceAll("\n", ending), number)).toMatchObject({
          pid: number,
          build: ide.build,
          steroid: { port: at, mcp: { path: "/mcp" }, bridge: { path: bridgePath, headers } },
        });
      }
    });
  });

  test("one that is cut short gives nothing, or else the right port", () => {
    holds(port, fc.nat(400), (at, length) => {
      for (const [text] of markers(7, `http://localhost:${at}`, "t")) {
        expect(parseMarker(text.slice(0, length), 7)?.steroid.port).toBeOneOf([undefined, at]);
      }
    });
  });

  test("one that names another machine, or another pid than its file, gives nothing", () => {
    const host = fc.oneof(
      fc.domain(),
      fc.domain().map((name) => `localhost.${name}`),
      fc.constant("localhost@192.0.2.1"),
    );
    holds(host, port, (name, at) => {
      for (const [text] of markers(7, `http://${name}:${at}`, "t")) expect(parseMarker(text, 7)).toBeUndefined();
      for (const [text] of markers(7, `http://localhost:${at}`, "t").slice(1))
        expect(parseMarker(text, 8)).toBeUndefined();
    });
  });

  test("any damage leaves nothing, or an address and headers that can be sent", () => {
    holds(damaged(JSON.parse(markers(7, "http://localhost:6315", "t").at(-1)[0])), (marker) => {
      const { port = 6315, mcp, bridge } = parseMarker(JSON.stringify(marker), 7)?.steroid ?? {};
      expect(port).toBe(6315);
      expect(Object.entries({ ...mcp?.headers, ...bridge?.headers }).join()).toMatch(/^[ -~]*$/);
    });
  });
});

describe("instance files and locks", () => {
  test("a whole one gives its pid and projects, and a part of one nothing", () => {
    holds(pid, fc.array(path), fc.nat(), (number, projects, cut) => {
      const text = JSON.stringify(instanceFile(number, projects));
      expect(parseInstanceFile(text)).toMatchObject({ pid: number, config: "/config", build: ide.build, projects });
      expect(parseInstanceFile(text.slice(0, cut % text.length))).toBeUndefined();
      expect(parseLock(`${number}\n`)).toEqual({ pid: number });
    });
  });

  test("any damage leaves only a pid that names one process, and absolute paths", () => {
    holds(damaged(instanceFile(7, ["/a", "/b"])), fc.oneof(fc.string(), fc.double().map(String)), (file, lock) => {
      for (const claim of [parseInstanceFile(JSON.stringify(file)), parseLock(lock)].filter(Boolean)) {
        expect(String(claim.pid)).toMatch(/^[1-9]\d{0,9}$/);
        for (const each of [claim.config ?? "/", ...(claim.projects ?? [])]) expect(each).toMatch(/^\//);
      }
    });
  });
});

test("refusals give back any list of projects", () => {
  holds(fc.array(path), (paths) => {
    const projects = paths.map((each) => ({ name: "n", path: each }));
    const cells = paths.map((each) => JSON.stringify(each));
    const toon = (head, rows) =>
      [`error: project_not_found\navailable_projects[${rows.length}]${head}:`, ...rows].join("\n");
    const module = "  - name: m\n    path: /module\n    workspace: n";
    const texts = [
      JSON.stringify({ error: "project_not_found", available_projects: projects }),
      toon(
        "{name,path}",
        cells.map((cell) => `  "a,b",${cell}`),
      ),
      toon("", [...cells.map((cell) => `  - name: n\n    path: ${cell}`), module]),
    ];
    for (const text of texts) expect(projectsInPluginRefusal(text)).toEqual(paths);
    expect(projectsInBuiltInRefusal(`No.\n Currently open projects: ${JSON.stringify({ projects })}`)).toEqual(paths);
  });
});

test("products are known by code, name and folder, and a new one goes by its name", () => {
  const ids = [{ code: "IC" }, { name: "JetBrains Rider" }, { code: "QA", name: "Aqua Pro" }].map(
    (each) => productOf(each).id,
  );
  expect(ids).toEqual(["idea", "rider", "aqua-pro"]);
  expect(productOfFolder("AndroidStudio2025.3.4")).toMatchObject({
    product: { id: "android-studio" },
    version: "2025.3.4",
  });
  expect(["2025.2.1", "243.21565.193", "AI-253.32098.37.2534", "next"].map(baselineOf)).toEqual([
    252,
    243,
    253,
    undefined,
  ]);
  const goland = productOf({ code: "GO" });
  expect(["a.go", "a.py", "a.ts", "README"].map((file) => suitsFile(goland, file))).toEqual([
    true,
    false,
    undefined,
    undefined,
  ]);
});
