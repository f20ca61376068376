import { setTimeout as sleep } from "node:timers/promises";
import type { Environment } from "../../common/environment.ts";
import { outputOrThrow, runProgram } from "./programs.ts";

/** How long an IDE gets to read a new keyboard map, and to read its keys before the map changes again. */
const SETTLE_MS = 500;

/**
 * Puts characters that the keyboard may lack on keycodes that nothing uses. xdotool would too, but it presses the
 * key in the same instant, and Chromium then drops the character.
 */
export class SpareKeys {
  private readonly lent = new Map<string, string>();

  constructor(private readonly env: Environment) {}

  /** The keycode of the first of these characters. As many of the rest as fit are put on keys along with it. */
  async keycodeOf(characters: readonly string[]): Promise<string> {
    const first = characters[0] as string;
    if (!this.lent.has(first)) {
      await this.giveBack();
      // xdotool would take a single digit for the digit's own key.
      const spare = [...(await this.xmodmap(["-pke"])).matchAll(/^keycode +(\d{2,}) =\s*$/gm)];
      if (spare.length === 0) throw new Error(`the keyboard has no spare key for ${first}.`);
      for (const character of [...new Set(characters)].slice(0, spare.length)) {
        this.lent.set(character, spare[this.lent.size]?.[1] as string);
      }
      // Twice, or X would make it a pair of a small and a capital letter.
      await this.assign((character) => `U${character.codePointAt(0)?.toString(16).padStart(4, "0")} `.repeat(2));
      await sleep(SETTLE_MS);
    }
    return this.lent.get(first) as string;
  }

  async giveBack(): Promise<void> {
    if (this.lent.size === 0) return;
    await sleep(SETTLE_MS);
    await this.assign(() => "");
    this.lent.clear();
  }

  private assign(keysyms: (character: string) => string): Promise<string> {
    return this.xmodmap(
      [...this.lent].flatMap(([character, code]) => ["-e", `keycode ${code} = ${keysyms(character)}`]),
    );
  }

  private async xmodmap(args: readonly string[]): Promise<string> {
    return outputOrThrow(await runProgram("xmodmap", args, this.env), "xmodmap").toString();
  }
}
