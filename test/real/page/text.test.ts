import { expect, test } from "vitest";
import { script, withEndpoint, withIde } from "../../oversight/setting.ts";
import { hold, openPage } from "./page.ts";

test("text from agents and servers stays text, and hidden characters are shown", async () => {
  const markup = "<img src=x onerror=alert(1)><b id=injected>";
  const { box, agent } = await withEndpoint({ agent: { name: markup } });
  await agent.call("a__set_tools", { tools: [{ name: "echo", description: markup, inputSchema: { type: "object" } }] });
  const { page, shows, settled } = await openPage(box);
  const code = `\n  ${markup} &amp;\r\n// safe \u202e;evil()\u2066${" ".repeat(400)}far()`;
  const result = agent.text("a__echo", { command: code, reason: markup });
  await shows("invisible characters");
  const lines = await page.locator(".line").allTextContents();
  expect(lines).toEqual(["", `  ${markup} &amp;`, `// safe \\u{202e};evil()\\u{2066}${" ".repeat(400)}far()`]);
  expect(await page.locator(".lines").evaluate((block) => block.scrollWidth <= block.clientWidth)).toBe(true);
  expect(await page.locator("#injected").count()).toBe(0);
  await settled();
  await page.getByRole("button", { name: "Approve" }).click();
  expect(await result).toBe(`server ${JSON.stringify({ command: code, reason: markup })}`);

  for (const view of ["Log", "Overview", "Tools"]) {
    await page.getByRole("navigation", { name: "Views" }).getByText(view).click();
    await page.getByRole("heading", { name: view, exact: true }).waitFor();
    if (view === "Log") await page.getByRole("link", { name: "a__echo" }).click();
    await shows(markup);
    expect(await page.locator("#injected").count()).toBe(0);
  }
});

/** Where each of `pieces` is drawn in the first line of code. */
function placesOf(page, pieces) {
  return page
    .locator(".line")
    .first()
    .evaluate((line, pieces) => {
      const walker = document.createTreeWalker(line, NodeFilter.SHOW_TEXT);
      const places = [];
      while (walker.nextNode()) {
        for (let at = 0; at < walker.currentNode.length; at++) {
          const range = document.createRange();
          range.setStart(walker.currentNode, at);
          range.setEnd(walker.currentNode, at + 1);
          places.push(range.getBoundingClientRect().toJSON());
        }
      }
      return pieces.map((piece) => places[line.textContent.indexOf(piece)]);
    }, pieces);
}

test("right-to-left text leaves the tokens in their order, also while editing", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script('transfer("א", 100, 200, "ב") // ג ד'));
  const { page, editor } = await openPage(box);
  for (const step of [() => {}, () => editor.focus()]) {
    await step();
    const places = (await placesOf(page, ["א", "100", "200", "ב", ")", "//", "ג", "ד"])).map(({ x }) => x);
    expect(places).toEqual(places.toSorted((a, b) => a - b));
  }
});

test("a Hebrew word reads from the right, and follows the caret while editing", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script('say("שלום")'));
  const { page, editor } = await openPage(box);
  const direction = async () => {
    const [first, last] = await placesOf(page, ["ש", "ם"]);
    return Math.sign(last.x - first.x);
  };
  expect(await direction()).toBe(-1);
  await editor.focus();
  expect(await direction()).toBe(1);
  await editor.blur();
  expect(await direction()).toBe(-1);
});

test("a click between right-to-left strings puts the caret where it is drawn", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script('transfer("שלום", 100, 200, "سلام")'));
  const { page, editor } = await openPage(box);
  const [{ x, y }] = await placesOf(page, ["100"]);
  await page.mouse.click(x + 1, y + 6);
  await page.keyboard.type("-");
  expect(await editor.inputValue()).toBe('transfer("שלום", -100, 200, "سلام")');
});

test("an edit keeps joiners, and escapes that look like them, through cut and paste", async () => {
  const { box, agent, ran } = await withIde();
  const line = 'say("می\u200cخواهم 👩\u200d💻 \\u{200c} \u2060\r")';
  const { result } = await hold(box, agent, script(`${line}\nend()`));
  const { page, settled, editor } = await openPage(box);
  await settled();
  expect(await page.locator("mark").allTextContents()).toEqual(["\\u{200c}", "\\u{200d}", "\\u{2060}", "\\u{d}"]);
  await editor.focus();
  for (const key of ["Control+Home", "Shift+End", "Control+x", "Control+End", "Enter", "Control+v", "Control+Home"]) {
    await page.keyboard.press(key);
  }
  await page.keyboard.type("// a\u200cb");
  await page.keyboard.press("Control+Enter");
  await result;
  expect(ran()).toEqual([`// a\u200cb\nend()\n${line}`]);
});

test("a CRLF script whose edit is typed away again runs as it came", async () => {
  const { box, agent, ran } = await withIde();
  const { result } = await hold(box, agent, script("a()\r\nb()\r\n"));
  const { page, settled, editor } = await openPage(box);
  await settled();
  for (const key of ["x", "Backspace", "Control+Enter"]) await editor.press(key);
  await result;
  expect(ran()).toEqual(["a()\r\nb()\r\n"]);
  expect(await page.locator("mark").count()).toBe(0);
});

test("an edit keeps a script's line ends", async () => {
  const { box, agent, ran } = await withIde();
  const { result } = await hold(box, agent, script("a()\r\nb()\r\n"));
  const { page, settled, editor } = await openPage(box);
  await settled();
  await editor.press("Control+Home");
  await page.keyboard.type("mine()\n");
  await page.keyboard.press("Control+Enter");
  await result;
  expect(ran()).toEqual(["mine()\r\na()\r\nb()\r\n"]);
});

test("a reason keeps its lines", async () => {
  const { box, agent } = await withIde();
  await hold(box, agent, script("go()", { reason: "one\ntwo" }));
  const { page } = await openPage(box);
  expect(await page.locator(".reason").innerText()).toBe("one\ntwo");
  expect(await page.locator(".choices").innerText()).toContain("one two");
});
