export type Modifier = "ctrl" | "alt" | "shift" | "super";

const MODIFIERS = new Map<string, Modifier>([
  ["CTRL", "ctrl"],
  ["CONTROL", "ctrl"],
  ["ALT", "alt"],
  ["SHIFT", "shift"],
  ["META", "super"],
  ["CMD", "super"],
  ["COMMAND", "super"],
]);

/** Java's `VK_` names and MCP Steroid's short forms, each with its X keysym. xdotool takes "Help" for a command. */
const NAMED = `
  ENTER=Return RETURN=Return TAB=Tab SPACE=space ESCAPE=Escape ESC=Escape BACK_SPACE=BackSpace BACK=BackSpace
  DELETE=Delete DEL=Delete INSERT=Insert HOME=Home END=End PAGE_UP=Prior PGUP=Prior PAGE_DOWN=Next PGDN=Next
  UP=Up DOWN=Down LEFT=Left RIGHT=Right KP_UP=KP_Up KP_DOWN=KP_Down KP_LEFT=KP_Left KP_RIGHT=KP_Right
  CAPS_LOCK=Caps_Lock NUM_LOCK=Num_Lock SCROLL_LOCK=Scroll_Lock PAUSE=Pause PRINTSCREEN=Print HELP=0xff6a
  CONTEXT_MENU=Menu WINDOWS=super ALT_GRAPH=ISO_Level3_Shift CANCEL=Cancel CLEAR=Clear
  COMMA=comma PERIOD=period MINUS=minus PLUS=plus EQUALS=equal SLASH=slash BACK_SLASH=backslash COLON=colon
  SEMICOLON=semicolon QUOTE=apostrophe QUOTEDBL=quotedbl BACK_QUOTE=grave NUMBER_SIGN=numbersign AT=at
  OPEN_BRACKET=bracketleft CLOSE_BRACKET=bracketright BRACELEFT=braceleft BRACERIGHT=braceright
  LEFT_PARENTHESIS=parenleft RIGHT_PARENTHESIS=parenright LESS=less GREATER=greater AMPERSAND=ampersand
  ASTERISK=asterisk DOLLAR=dollar EXCLAMATION_MARK=exclam UNDERSCORE=underscore CIRCUMFLEX=asciicircum
  ADD=KP_Add SUBTRACT=KP_Subtract MULTIPLY=KP_Multiply DIVIDE=KP_Divide DECIMAL=KP_Decimal SEPARATOR=KP_Separator`;

const KEYSYMS = new Map([...NAMED.matchAll(/(\w+)=(\w+)/g)].map(([, name, keysym]) => [name as string, keysym]));

export const isModifier = (keysym: string): boolean => [...MODIFIERS.values(), "ISO_Level3_Shift"].includes(keysym);

export const KEY_NAMES: readonly string[] = [...KEYSYMS.keys(), ...MODIFIERS.keys()];

export const modifierOf = (name: string): Modifier | undefined => MODIFIERS.get(name.toUpperCase());

/** The X keysym of a key's name, in any case, or of one character. */
export function keysymOf(name: string): string | undefined {
  // A letter names a key, and a capital keysym would add Shift.
  if (/^[a-z\d]$/i.test(name)) return name.toLowerCase();
  if (/^[^\p{C}\s]$/u.test(name)) return `U${name.codePointAt(0)?.toString(16).padStart(4, "0")}`;
  const upper = name.toUpperCase();
  if (/^F([1-9]|1\d|2[0-4])$/.test(upper)) return upper;
  if (/^NUMPAD\d$/.test(upper)) return `KP_${upper.at(-1)}`;
  return modifierOf(name) ?? KEYSYMS.get(upper);
}
