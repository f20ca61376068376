/**
 * Controls, direction marks, line separators and whatever else has no shape, such as fillers and variation
 * selectors. Tab, newline and the one selector that makes a symbol an emoji stay.
 */
const INVISIBLE =
  /(?![\t\n]|(?<=\p{Extended_Pictographic})\ufe0f)[\p{Cc}\p{Cf}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/gu;

/** Spells out every character that could steer a terminal or hide text from its reader. */
export function visible(text: string, prefix = "\\u"): string {
  return text.replace(INVISIBLE, (character) => `${prefix}{${character.codePointAt(0)?.toString(16)}}`);
}

/** As `visible`, for text that must stay on one line. */
export function visibleLine(text: string): string {
  return visible(text).replaceAll("\n", "\\n").replaceAll("\t", " ");
}
