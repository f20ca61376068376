import * as vscode from "vscode";
import { visibleLine } from "../common/visible.ts";

/** Most calls are over before anyone could read their label. */
const LINGER_MS = 4000;
const MAX_LABEL_LENGTH = 60;
const SHOW_LOG = "rig.showActivity";

/** The status bar item that shows agents at work, and the log that a click on it opens. */
export class Activity implements vscode.Disposable {
  private readonly item = vscode.window.createStatusBarItem("rig.activity", vscode.StatusBarAlignment.Left);
  private readonly command = vscode.commands.registerCommand(SHOW_LOG, () => this.log.show(true));
  private readonly running = new Set<{ label: string }>();
  private linger: NodeJS.Timeout | undefined;

  constructor(private readonly log: vscode.LogOutputChannel) {
    this.item.name = "rig";
    this.item.command = SHOW_LOG;
  }

  async during<Value>(agent: string, what: string, work: () => Promise<Value>): Promise<Value> {
    const entry = { label: visibleLine(`${agent}: ${what}`) };
    this.log.info(entry.label);
    this.running.add(entry);
    this.show(entry.label);
    try {
      return await work();
    } finally {
      this.running.delete(entry);
      this.show(entry.label);
    }
  }

  dispose(): void {
    clearTimeout(this.linger);
    this.item.dispose();
    this.command.dispose();
  }

  private show(latest: string): void {
    clearTimeout(this.linger);
    const labels = [...this.running].map(({ label }) => label);
    // In a status bar, `$(name)` would be an icon.
    const label = (labels.at(-1) ?? latest).slice(0, MAX_LABEL_LENGTH).replaceAll("$(", "\\$(");
    const more = labels.length > 1 ? ` (+${labels.length - 1})` : "";
    this.item.text = `${labels.length > 0 ? "$(sync~spin)" : "$(check)"} ${label}${more}`;
    this.item.tooltip = ["Agents at work through rig", ...labels].join("\n");
    this.item.show();
    if (labels.length === 0) this.linger = setTimeout(() => this.item.hide(), LINGER_MS);
  }
}
