import { visible } from "../../common/visible.ts";

// In the editor a hidden character is spelt out, and turned back into itself for the text that runs. A word joiner
// after the backslash tells such a stand-in from an escape that the script really has, also through cut, paste and undo.

const JOINER = "\u2060";
const STAND_IN = /(\\\u2060u\{[\da-f]{1,5}\})/;

export const withStandIns = (text: string): string => visible(text, `\\${JOINER}u`);

/** The text as it is drawn. Each part with an odd index spells a hidden character. */
export function splitAtStandIns(text: string): string[] {
  return partsOf(withStandIns(text));
}

function partsOf(shown: string): string[] {
  return shown.split(STAND_IN).map((part) => part.replaceAll(JOINER, ""));
}

function fromStandIns(shown: string): string {
  const character = (spelt: string): string => String.fromCodePoint(Number.parseInt(spelt.slice(3), 16));
  return partsOf(shown)
    .map((part, at) => (at % 2 ? character(part) : part))
    .join("");
}

/** The text that a field stands for. A hidden character that was just typed or pasted is spelt out at once. */
export function readField(field: HTMLTextAreaElement): string {
  const text = fromStandIns(field.value);
  const shown = withStandIns(text);
  if (shown !== field.value) {
    const caret = withStandIns(fromStandIns(field.value.slice(0, field.selectionEnd))).length;
    field.value = shown;
    field.setSelectionRange(caret, caret);
  }
  return text;
}
