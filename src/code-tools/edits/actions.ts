import { RigError } from "../../common/errors.ts";
import type { Inquiry } from "../inquiry.ts";
import type { Place } from "../provider.ts";
import { counted, type Page, paged } from "../render.ts";
import { applyEdit, performEdit } from "./apply.ts";

interface LineInput {
  file: string;
  line: number;
}

export async function listCodeActions(inquiry: Inquiry, input: LineInput & Page): Promise<string> {
  const place = placeOf(inquiry, input);
  const actions = await inquiry.ask("codeActions", place);
  const lines = [...new Set(actions.map(({ title, kind }) => (kind ? `${title}  [${kind}]` : title)))];
  const total = `${counted(lines.length, "code action")} at ${inquiry.label(place.file)}:${input.line}`;
  return paged(total, lines, input, (line) => line);
}

export function applyCodeAction(
  inquiry: Inquiry,
  input: LineInput & { title: string; dry_run: boolean },
): Promise<string> {
  inquiry.needs("codeActionChanges");
  return applyEdit(inquiry, input.dry_run, async () => {
    const place = placeOf(inquiry, input);
    const actions = await inquiry.ask("codeActions", place);
    const title = actions.find((each) => [each.title, `${each.title}  [${each.kind}]`].includes(input.title))?.title;
    if (title === undefined) {
      const offered = actions.map((each) => JSON.stringify(each.title)).join(", ") || "none";
      throw new RigError("not_found", `No code action at ${input.file}:${input.line} is titled "${input.title}".`, {
        next: `Those on offer there: ${offered}.`,
      });
    }
    return { summary: `Applied "${title}"`, changes: await inquiry.ask("codeActionChanges", { ...place, title }) };
  });
}

export function formatFile(inquiry: Inquiry, input: { file: string; dry_run: boolean }): Promise<string> {
  const { file } = inquiry.file(input.file);
  const summary = `Formatted ${inquiry.label(file)}`;
  if (inquiry.provider.perform && !input.dry_run)
    return performEdit(inquiry, { kind: "format", file }, summary, [file]);
  return applyEdit(inquiry, input.dry_run, async () => ({ summary, changes: await inquiry.ask("format", { file }) }));
}

function placeOf(inquiry: Inquiry, input: LineInput): Place {
  const { file, text } = inquiry.file(input.file);
  return { file, range: text.rangeOfLine(inquiry.lineIndex(input.file, input.line)) };
}
