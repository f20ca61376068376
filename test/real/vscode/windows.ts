import { expect, test } from "vitest";
import { Display } from "../../../src/daemon/screen/display.ts";
import { until } from "../../support/until.ts";
import { script } from "./desk.ts";

export function windowTests(world) {
  const mainWindow = async () => (await world.agent.json("list_windows")).windows[0];
  const send = async (sequence, agent = world.agent) =>
    agent.text("send_input", { window_id: (await mainWindow()).window_id, sequence });
  const untilRead = (pattern) =>
    until(`the window shows ${pattern}`, async () => {
      const { words } = await world.agent.json("take_screenshot", { ocr: true });
      const word = words.find(({ text }) => pattern.test(text));
      if (!word) throw new Error(words.map(({ text }) => text).join(" "));
      return word;
    });
  const activeText = () =>
    script(world.agent, "print(JSON.stringify(vscode.window.activeTextEditor?.document.getText()))");
  const untilTyped = (text) =>
    until(`the editor holds ${text}`, async () => expect(await activeText()).toBe(JSON.stringify(text)) ?? true);
  const clear = () =>
    script(
      world.agent,
      'await run("workbench.action.files.revert"); await run("workbench.action.focusActiveEditorGroup")',
    );

  test("an agent reads the trust dialog by OCR, clicks it, and types into the editor", async () => {
    const { agent } = world;
    expect(await script(agent, "return vscode.workspace.isTrusted")).toBe("false");
    const [x, y, width, height] = (await untilRead(/^Yes,/)).box;
    const shot = await agent.call("take_screenshot");
    const png = Buffer.from(shot.content[1].data, "base64");
    const { bounds, title } = JSON.parse(shot.content[0].text);
    expect(title).toContain("shop");
    expect([png.readUInt32BE(16), png.readUInt32BE(20)]).toEqual([bounds.width, bounds.height]);

    expect(await send(`click:Left@${x + (width >> 1)},${y + (height >> 1)}`)).toMatch(/^Sent 1 step/);
    await script(agent, "await until(() => vscode.workspace.isTrusted)", { timeout_seconds: 30 });
    await send("press:CTRL+P");
    await untilRead(/^Search$/);
    await send("type:notes.txt");
    await untilRead(/^results$/);
    await send("press:ENTER");
    await untilTyped("");
    await clear();
    await send("type:Hello, -w 1 $éÉж, press:NUMBER_SIGN, stick:SHIFT, press:a");
    await untilTyped("Hello, -w 1 $éÉж#A");
    expect((await mainWindow()).focused).toBe(true);
  });

  test("a sequence with one bad step runs none", async () => {
    await clear();
    expect(await send("type:x, press:NOPE")).toMatch(/^Error \[invalid_arguments\]: Step 2/);
    expect(await send("type:x, click:Left@5000,1")).toMatch(/^Error \[invalid_arguments\]: Step 2 clicks outside/);
    expect(await send("type:x, stick:DEL")).toMatch(/^Error \[invalid_arguments\]: Step 2 holds a key that is no/);
    await send("press:y");
    await untilTyped("y");
  });

  test("a held modifier outlasts the steps that press it too, and no key is taken for a command", async () => {
    await clear();
    expect(await send("stick:SHIFT, press:SHIFT+a, press:b, type:C, press:d")).toMatch(/^Sent 5/);
    await untilTyped("ABCD");
    expect(await send("press:HELP, press:e")).toMatch(/^Sent 2/);
    await untilTyped("ABCDe");
  });

  test("a screenshot of a window that has just closed fails, and leaves the display usable", async () => {
    const { desk } = world;
    const stranger = await desk.stranger("50x50+0+0");
    await stranger.close();
    await until("its window has gone", async () => (await desk.run("xwininfo", ["-id", stranger.id])).code !== 0);
    // No tool call can be made to fall between the listing of a window and its capture.
    await expect(new Display(desk.env).capture(Number(stranger.id))).rejects.toThrow("no window with specified ID");
    expect(await mainWindow()).toBeDefined();
  }, 30_000);

  test("another program's window is neither listed, shown, clicked nor typed into", async () => {
    const { agent, desk } = world;
    await clear();
    const stranger = await desk.stranger("300x200+500+300");
    expect((await agent.json("list_windows")).windows).toHaveLength(1);
    expect(await agent.text("take_screenshot", { window_id: stranger.id })).toMatch(/^Error \[not_found\]/);
    expect(await agent.text("send_input", { window_id: stranger.id, sequence: "press:a" })).toMatch(
      /^Error \[not_found\]/,
    );
    const { bounds } = await mainWindow();
    const input = Buffer.from((await agent.call("take_screenshot")).content[1].data, "base64");
    const covered = `%[hex:p{${700 - bounds.x},${450 - bounds.y}}]`;
    expect((await desk.run("convert", ["png:-", "-format", covered, "info:"], { input })).stdout).toMatch(
      /^(?!FF0000)[\dA-F]{6}$/,
    );

    const clicking = send("press:a, delay:10000, click:Left@screen:700,450");
    await untilTyped("a");
    await desk.xdotool("windowraise", stranger.id);
    expect(await clicking).toMatch(/^Error \[conflict\]: Input stopped in step 3 of 3: another window covers/);

    const typing = send("stick:SHIFT, press:b, delay:50000, type:never");
    await untilTyped("aB");
    await desk.xdotool("windowfocus", stranger.id);
    expect(await typing).toMatch(
      /^Error \[conflict\]: Input stopped in step 3 of 4: the window lost the focus.\nThe call ran/,
    );
    await stranger.close();
    await send("press:c");
    await untilTyped("aBc");
  });

  test("one agent drives at a time", async () => {
    const other = await world.desk.agent({ name: "worker-2", cwd: world.shop });
    await send("delay:1");
    expect(await send("press:a", other)).toMatch(/^Error \[conflict\]: Another agent \(worker\)/);
    await other.close();
  });

  test("no key stays held after a cancel, or after the daemon is killed", async () => {
    const { agent, desk } = world;
    await clear();
    const { window_id } = await mainWindow();
    const hold = (key) =>
      agent.send("tools/call", {
        name: "send_input",
        arguments: { window_id, sequence: `stick:SHIFT, press:${key}, delay:50000` },
      });
    const { id } = hold("a");
    await untilTyped("A");
    agent.notify("notifications/cancelled", { requestId: id });
    await send("press:b");
    await untilTyped("Ab");

    hold("c");
    await untilTyped("AbC");
    await desk.killDaemon();
    await until("the agent is served again", mainWindow);
    await send("press:d");
    await untilTyped("AbCd");
  });

  test("under a window manager, a click lands where the screenshot shows it", async () => {
    const { agent, desk } = world;
    await clear();
    const { window_id: id } = await mainWindow();
    const manager = desk.spawn("openbox", ["--sm-disable"]);
    await until("the manager has framed the window", async () => {
      const { stdout } = await desk.run("xprop", ["-id", id, "WM_STATE"]);
      return stdout.includes("Normal") && mainWindow();
    });
    await desk.xdotool("windowmove", "--sync", id, 70, 50);
    const stranger = await desk.stranger("50x50+0+0");
    await script(
      agent,
      'vscode.window.showWarningMessage("Proceed?", { modal: true }, "Certainly").then((answer) => (globalThis.answer = answer))',
    );
    const [x, y] = (await untilRead(/Certainly/)).box;
    expect(await send(`click:Left@${x + 5},${y + 5}`)).toMatch(/^Sent/);
    expect(await script(agent, "return until(() => globalThis.answer)", { timeout_seconds: 30 })).toBe("Certainly");
    await stranger.close();
    await script(agent, 'await run("workbench.action.closeAllEditors")');
    expect(manager.exitCode).toBeNull();
  });
}
