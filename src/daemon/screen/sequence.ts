import { RigError } from "../../common/errors.ts";
import { didYouMean } from "../../common/suggest.ts";
import type { InputStep } from "../model/window.ts";
import { KEY_NAMES, keysymOf, type Modifier, modifierOf } from "./keys.ts";

export const MAX_SEQUENCE_LENGTH = 10_000;
export const MAX_TOTAL_DELAY_MS = 60_000;

const BUTTONS = new Map(Object.entries({ LEFT: 1, LMB: 1, MIDDLE: 2, MMB: 2, RIGHT: 3, RMB: 3 }));
/** A comma that is last, or comes before the next step's kind. */
const STEP_END = /,(?=\s*(?:[a-z]+:|$))/i;

class Fault extends Error {}

/** Parses MCP Steroid's input grammar. One bad step refuses them all, with `RigError`. */
export function parseSequence(sequence: string): InputStep[] {
  if (sequence.length > MAX_SEQUENCE_LENGTH) throw tooMuch(`is longer than ${MAX_SEQUENCE_LENGTH} characters`);
  const texts = sequence.split(/\r\n?|\n/).flatMap(stepsOf);
  if (texts.length === 0) throw invalid("The sequence has no steps.");
  const steps = texts.map((text, index) => {
    try {
      return parseStep(text);
    } catch (error) {
      if (!(error instanceof Fault)) throw error;
      throw invalid(`Step ${index + 1}, ${JSON.stringify(text.slice(0, 100))}: ${error.message}`);
    }
  });
  const delayMs = steps.reduce((sum, step) => sum + (step.kind === "delay" ? step.ms : 0), 0);
  if (delayMs > MAX_TOTAL_DELAY_MS) throw tooMuch(`waits for more than ${MAX_TOTAL_DELAY_MS} ms in all`);
  return steps;
}

function stepsOf(line: string): string[] {
  const code = line.split("#", 1)[0] as string;
  const texts = code.split(STEP_END).map((text) => text.trim());
  // The grammar would type the text only up to the sign, and go on with the next line as if all were well.
  if (code !== line && /^type:/i.test(texts.at(-1) as string)) {
    throw invalid(
      `In ${JSON.stringify(line.slice(0, 100))}, # would cut the text short. Type it with press:NUMBER_SIGN, or give a comment its own line.`,
    );
  }
  return texts.filter((text) => text !== "");
}

function parseStep(text: string): InputStep {
  const [, kind, rest] = /^([a-z]+):(.*)$/is.exec(text) ?? [];
  const value = rest?.trim();
  if (!kind || !value) throw new Fault("a step reads kind:value.");
  switch (kind.toLowerCase()) {
    case "delay":
      if (!/^\d+$/.test(value)) throw new Fault("a delay is a whole number of milliseconds.");
      return { kind: "delay", ms: Number(value) };
    case "stick":
      return { kind: "stick", key: key(value) };
    case "press": {
      const { modifiers, last } = chord(value);
      return { kind: "press", modifiers, key: key(last) };
    }
    case "type":
      if (/[^\P{Cc}\t]|\p{Cs}/u.test(value)) throw new Fault("control characters cannot be typed; press their keys.");
      return { kind: "type", text: value };
    case "click":
      return click(value);
    default:
      throw new Fault(
        "the kinds are press, type, click, stick and delay. Within text, a comma before a word and a colon starts a new step: use press:COMMA.",
      );
  }
}

function chord(text: string): { modifiers: Modifier[]; last: string } {
  // A plus at the very end is the key itself.
  const names = text.split(/\+(?!$)/).map((name) => name.trim());
  const last = names.pop() as string;
  const modifiers = names.map((name) => {
    const modifier = modifierOf(name);
    if (!modifier) throw new Fault("the modifiers are CTRL, ALT, SHIFT and META.");
    return modifier;
  });
  return { modifiers, last };
}

function key(name: string): string {
  const keysym = keysymOf(name);
  if (!keysym) throw new Fault(`there is no such key.${didYouMean(name.toUpperCase(), KEY_NAMES)}`);
  return keysym;
}

function click(value: string): InputStep {
  const [, buttons, target] = /^([^@]+)@(.*)$/s.exec(value) ?? [];
  const [, origin, x, y] = /^(?:(screenshot|screen):\s*)?(\d{1,5})\s*,\s*(\d{1,5})$/i.exec(target?.trim() ?? "") ?? [];
  if (!buttons || !x) throw new Fault("a click reads click:Left@x,y, with whole numbers that are not negative.");
  const { modifiers, last } = chord(buttons.trim());
  const button = BUTTONS.get(last.toUpperCase());
  if (!button) throw new Fault("the buttons are Left, Middle and Right.");
  const onScreen = origin?.toLowerCase() === "screen";
  return { kind: "click", modifiers, button, origin: onScreen ? "screen" : "screenshot", x: Number(x), y: Number(y) };
}

function invalid(message: string): RigError {
  return new RigError("invalid_arguments", message, {
    next: "An example: press:CTRL+P, type:cart.ts, delay:250, press:ENTER, click:Left@40,90",
  });
}

function tooMuch(fault: string): RigError {
  return new RigError("limit_exceeded", `The sequence ${fault}.`, { next: "Send it in parts." });
}
