import { accessSync, constants, mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { messageOf, outcomeUnknown, RigError } from "../../common/errors.ts";
import type { JsonObject } from "../../common/json.ts";
import { errorResult, type ToolResult } from "../../common/results.ts";
import { visible } from "../../common/visible.ts";
import { DaemonService } from "../../gen/rig/v1/daemon_pb.ts";
import { EXIT, type JsonOption, UsageError } from "../command.ts";
import type { DaemonConnection } from "../connection.ts";
import { caller } from "../daemon.ts";
import { jsonText, note, ProgressLine, print } from "../output.ts";

export interface ResultOptions extends JsonOption {
  /** The folder for images; a new temporary one by default. */
  out?: string;
}

/** Calls a tool and waits for its result, with progress on a terminal. */
export async function callTool(daemon: DaemonConnection, tool: string, input: JsonObject): Promise<ToolResult> {
  const progress = new ProgressLine();
  const request = { caller: caller(), tool, argumentsJson: JSON.stringify(input) };
  try {
    for await (const { event } of daemon.stream(DaemonService.method.callTool, request)) {
      if (event.case === "resultJson") return JSON.parse(new TextDecoder().decode(event.value));
      progress.show(event.value ?? "");
    }
  } catch (error) {
    if (!(error instanceof RigError && error.code === "daemon_unavailable")) throw error;
  } finally {
    progress.clear();
  }
  return errorResult(outcomeUnknown("rig's daemon went away while this call was in flight."));
}

/** Called before the tool is, so that a bad folder cannot cost its result. */
export function prepareOutFolder({ out }: ResultOptions): void {
  if (!out) return;
  try {
    mkdirSync(out, { recursive: true });
    accessSync(out, constants.W_OK);
  } catch (error) {
    throw new UsageError(`--out cannot be used: ${messageOf(error)}.`);
  }
}

/** Prints a result, and sets the exit code by it. */
export function printResult(result: ToolResult, options: ResultOptions): void {
  if (result.isError) process.exitCode = EXIT.failed;
  const text = options.json ? jsonText(result) : resultText(result, options.out);
  if (result.isError && !options.json) note(text);
  // A pipe gets the exact text, since a program is reading it.
  else print(process.stdout.isTTY ? visible(text.replaceAll("\r\n", "\n")) : text);
}

/** A result as text. Images and other data are saved to files in `out`, which the text names. */
export function resultText({ content }: ToolResult, out: string | undefined): string {
  let folder = out && resolve(out);
  const stamp = Date.now();
  const save = (index: number, base64: string, mimeType = ""): string => {
    folder ||= mkdtempSync(join(tmpdir(), "rig-"));
    const file = join(folder, `result-${stamp}-${index + 1}.${/\/([a-z0-9]+)/.exec(mimeType)?.[1] ?? "bin"}`);
    writeFileSync(file, Buffer.from(base64, "base64"), { mode: 0o600, flag: "wx" });
    return `Saved ${mimeType || "data"} to ${file}`;
  };
  const lines = content.map((item, index) => {
    if (item.type === "text") return item.text;
    if (item.type === "image" || item.type === "audio") return save(index, item.data, item.mimeType);
    if (item.type !== "resource") return JSON.stringify(item);
    return "text" in item.resource ? item.resource.text : save(index, item.resource.blob, item.resource.mimeType);
  });
  return lines.join("\n");
}
