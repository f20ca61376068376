// `npx tsx test/real/page/screenshot.ts [folder]` stages a working day against the IDE doubles and photographs the
// page. Without a folder it renews docs/review.png; with one it saves every view there, in light and dark.
import { join } from "node:path";
import { startIde, untilServed } from "../../support/jetbrains.ts";
import { ROOT } from "../../support/package.ts";
import { rigctlAtTerminal } from "../../support/pty.ts";
import { approveWaiting, startPage, untilWaiting } from "../../support/review.ts";
import { Sandbox } from "../../support/sandbox.ts";
import { launchChromium } from "./browser.ts";

const EXECUTE = "steroid_execute_code";
const CODE = `import com.intellij.psi.search.searches.ReferencesSearch

// Remove the overloads of checkout() that nothing calls any more.
val cart = readAction { findClass("shop.cart.CartService") }
val unused = readAction {
    cart.findMethodsByName("checkout", false)
        .filter { ReferencesSearch.search(it).findFirst() == null }
}

writeCommandAction(project, "Remove unused overloads") {
    unused.forEach { it.delete() }
}
println("Removed \${unused.size} overloads")`;

async function stage(box, picture) {
  const [shop, billing] = ["code/shop", "code/billing"].map((name) => box.repository(name, { "main.go": "" }));
  const branch = box.worktree(shop, "code/fix-login");
  const idea = await startIde(box, { product: "idea", projects: [shop, branch], steroid: "bridge" });
  await startIde(box, { projects: [billing] });
  const claude = await box.agent({ name: "claude-code", cwd: branch });
  const codex = await box.agent({ name: "codex", cwd: billing });
  await untilServed(claude, "shop", 2);
  await untilServed(codex, "billing");
  const run = (agent, project_name, reason, code) =>
    agent.call(EXECUTE, { project_name, task_id: "cleanup", reason, code }).catch(() => {});

  for (const agent of [claude, codex]) {
    await agent.call("search_text", { q: "checkout" });
    await agent.call("get_file_problems", { filePath: "main.go" });
  }
  await codex.call("read_file", { project_name: "biling", file_path: "main.go" });
  run(codex, "shop", "Start from clean caches", "invalidateCaches()");
  await box.rigctl(["reject", (await untilWaiting(box))[0].id, "That takes an hour"]);
  const content = [
    { type: "text", text: "2 overloads have no callers" },
    { type: "image", mimeType: "image/png", data: picture },
  ];
  await idea.script(EXECUTE, { result: { content }, delayMs: 1200 });
  const counted = run(
    claude,
    "shop@fix-login",
    "See which overloads are unused",
    CODE.split("\n").slice(3, 8).join("\n"),
  );
  await approveWaiting(box);
  await counted;
  await rigctlAtTerminal(box, ["allow", "execute_tool", "--project", "billing", "--for", "10h"]);
  run(claude, "shop@fix-login", "Delete the checkout() overloads that the refactoring left unused", CODE);
  await untilWaiting(box);
  run(codex, "shop", "Run the cart tests", 'runTests("shop.cart.*")');
  await untilWaiting(box, 2);
}

const [folder] = process.argv.slice(2);
const box = new Sandbox();
const browser = await launchChromium(box, { FONTCONFIG_FILE: process.env.FONTCONFIG_FILE });
try {
  const page = await browser.newPage({ viewport: { width: 1280, height: 850 }, deviceScaleFactor: folder ? 1 : 1.5 });
  await page.setContent("<body style='background:#2b2d30;color:#ddd;font:64px sans-serif;padding:2em'>An IDE's window");
  await stage(box, (await page.screenshot()).toString("base64"));
  await page.goto((await startPage(box)).url);
  await page.locator("button.primary:enabled").waitFor();
  if (!folder) await page.screenshot({ path: join(ROOT, "docs", "review.png") });
  const views = {
    review: ["1", "button.primary:enabled"],
    log: ["2", "tbody tr"],
    call: ["j", ".picture"],
    overview: ["3", ".list"],
    tools: ["4", "summary"],
  };
  for (const [name, [key, shown]] of folder ? Object.entries(views) : []) {
    await page.keyboard.press(key);
    await page.locator(shown).first().waitFor();
    for (const colorScheme of ["light", "dark"]) {
      await page.emulateMedia({ colorScheme });
      await page.screenshot({ path: join(folder, `${name}-${colorScheme}.png`) });
    }
  }
} finally {
  await browser.close();
  await box.dispose();
}
