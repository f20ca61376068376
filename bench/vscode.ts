import { Desk, SHOP, script } from "../test/real/vscode/desk.ts";
import { median, printTable, samples, timed } from "./measure.ts";

/** Needs what `test/real/install/vscode.sh` installs. */
export async function run(): Promise<void> {
  const desk = new Desk();
  try {
    desk.configure({ policy: { preset: "never_ask" } });
    await desk.startDisplay();
    const shop = desk.repository("shop", SHOP);
    const agent = await desk.agent({ cwd: shop });
    const call = async (tool: string, input: object = {}): Promise<void> => {
      const text = await agent.text(tool, input);
      if (text.startsWith("Error")) throw new Error(text);
    };
    const references = (): Promise<void> =>
      call("find_references", { project_name: "shop:code-server", symbol: "total" });
    const afterEdit = (index: number): Promise<void> => {
      desk.files("shop", { "src/main.ts": `${SHOP["src/main.ts"]}// ${index}\n` });
      return references();
    };
    const pressing = async (): Promise<number> => {
      const [{ window_id }] = (await agent.json("list_windows")).windows;
      return median(await samples(10, () => call("send_input", { window_id, sequence: "press:SHIFT" })));
    };
    const rows: [string, number][] = [
      ["open_project, with provisioning", await timed(() => call("open_project", { path: shop }))],
      ["find_references, first", await timed(references)],
      ["find_references, straight after an edit on disk", median(await samples(5, afterEdit))],
      ["find_references, warm", median(await samples(30, references))],
      ["vscode_execute_code, empty script", median(await samples(100, () => script(agent, "return 1")))],
      ["vscode_list_commands", median(await samples(10, () => call("vscode_list_commands", { query: "fold" })))],
      ["vscode_run_command", median(await samples(30, () => call("vscode_run_command", { command: "noop" })))],
      ["vscode_recipes", median(await samples(30, () => call("vscode_recipes")))],
      ["list_windows", median(await samples(10, () => call("list_windows")))],
      ["send_input, one key", await pressing()],
      ["take_screenshot", median(await samples(5, () => call("take_screenshot")))],
      ["take_screenshot with OCR", median(await samples(3, () => call("take_screenshot", { ocr: true })))],
    ];
    printTable("code-server in Chromium, under Xvfb", ["call", "ms"], rows);
  } finally {
    await desk.dispose();
  }
}
