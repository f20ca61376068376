import { editableText, extensionOf, languageOf, lineCount, scriptOf } from "../../common/review/script.ts";
import { scriptDiff } from "../../common/review/script-diff.ts";
import type { WaitingCall } from "../../common/review/waiting-call.ts";
import { colors, counted, note, print } from "../output.ts";
import { editInEditor } from "./editor.ts";
import { diffLines } from "./render.ts";

/** What the user has written about a call so far. */
export class TerminalDraft {
  /** A rejection that could not be sent. */
  message = "";
  private readonly submitted: string;
  private text: string;

  constructor(private readonly call: WaitingCall) {
    this.submitted = editableText(call.arguments);
    this.text = this.submitted;
  }

  get edited(): string | undefined {
    return this.text === this.submitted ? undefined : this.text;
  }

  get summary(): string {
    return `${counted(lineCount(this.text), "line")}${this.edited === undefined ? "" : ", edited"}`;
  }

  edit(): void {
    this.text = editInEditor(this.text, extensionOf(languageOf(this.call.tool, scriptOf(this.call.arguments))));
    if (this.edited === undefined) note("Nothing was changed.");
    this.showEdit();
  }

  showEdit(): void {
    if (this.edited === undefined) return;
    print(`\n${colors.bold("your edit")}\n${diffLines(scriptDiff(this.submitted, this.text))}\n\n`);
  }
}
