import { isObject, type JsonObject } from "../../common/json.ts";
import { type ToolResult, textOf } from "../../common/results.ts";
import { LOG_VERSION, type LogDetails } from "../../common/review/call-log/format.ts";
import { scriptOf } from "../../common/review/script.ts";
import type { Config } from "../../config/schema.ts";
import type { Call } from "../model/call.ts";
import type { Reply } from "../model/reply.ts";
import { resultTask } from "../model/result-task.ts";
import { Masker } from "./mask.ts";

/** Masking sees this much past a cut, so that a secret across it is still recognised. */
const CUT_MARGIN = 4096;
/** It goes into the call's entry, which has to stay short. */
const MAX_ERROR_LENGTH = 1000;

export type LoggedOutput = Pick<LogDetails, "output" | "images">;
type Secrets = Pick<Config, "endpoints">;

const outputOf = resultTask("logOutput", "heavy", (result, secrets: Secrets, fileBytes: number) =>
  new DetailsMaker(secrets, fileBytes).result(result),
);

const errorOf = resultTask("logError", "light", (result, secrets: Secrets, fileBytes: number) =>
  new DetailsMaker(secrets, fileBytes).text(textOf(result), MAX_ERROR_LENGTH),
);

/** Makes the masked, bounded record of what a call ran and what came back. */
export class DetailsMaker {
  private readonly maxTextLength: number;
  private readonly masker: Masker;

  /** A call's details are one line, and so have to fit in one file. */
  constructor(
    private readonly secrets: Secrets,
    private readonly fileBytes: number,
  ) {
    this.masker = new Masker(secrets);
    // Half of it is for images. The other holds five texts, at up to six bytes a character.
    this.maxTextLength = Math.min(2 ** 20, Math.floor(fileBytes / 64));
  }

  of(call: Call, diff: string | undefined, output?: LoggedOutput): LogDetails {
    return {
      v: LOG_VERSION,
      id: call.id,
      projectPath: call.project?.path,
      arguments: this.arguments(call.arguments),
      diff: diff && this.text(diff),
      ...output,
    };
  }

  output(reply: Reply): Promise<LoggedOutput> {
    return outputOf(reply, this.secrets, this.fileBytes);
  }

  /** What a backend's own error result told the agent. */
  error(reply: Reply): Promise<string> {
    return errorOf(reply, this.secrets, this.fileBytes);
  }

  text(text: string, maxLength = this.maxTextLength): string {
    if (text.length <= maxLength) return this.masker.text(text);
    const kept = this.masker.text(text.slice(0, maxLength + CUT_MARGIN)).slice(0, maxLength);
    return `${kept}\n[cut: it had ${text.length} characters]`;
  }

  private arguments(input: JsonObject): JsonObject {
    const { reason, codeKey, code = "", others } = scriptOf(input);
    const json = JSON.stringify(others);
    return {
      ...(codeKey && { [codeKey]: this.text(code) }),
      ...(reason !== undefined && { reason: this.text(reason) }),
      ...(json.length <= this.maxTextLength ? (this.masker.value(others) as JsonObject) : { "[cut]": this.text(json) }),
    };
  }

  result({ content }: ToolResult): LoggedOutput {
    const images: { mimeType: string; data: string }[] = [];
    let room = this.fileBytes / 2;
    const lines = (content as unknown[]).filter(isObject).flatMap((item) => {
      const { type, text, data, mimeType } = item;
      if (type === "text") return String(text);
      if (type !== "image" || typeof data !== "string") return JSON.stringify(item);
      const image = { mimeType: String(mimeType).slice(0, 100), data };
      const size = JSON.stringify(image).length;
      if (size > room) return "[an image too large for the log]";
      room -= size;
      images.push(image);
      return [];
    });
    return { output: this.text(lines.join("\n")), images };
  }
}
