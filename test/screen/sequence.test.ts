import fc from "fast-check";
import { expect, test } from "vitest";
import { RigError } from "../../src/common/errors.ts";
import { parseSequence } from "../../src/daemon/screen/sequence.ts";
import { isNamedIn } from "../../src/daemon/screen/x11.ts";

const SEEDED = { seed: 8, numRuns: 500 };

const anyCase = (word) => fc.mixedCase(fc.constant(word));
const spelt = (table) =>
  fc.constantFrom(...Object.entries(table)).chain(([name, value]) => anyCase(name).map((text) => ({ text, value })));
const modifiers = fc.array(spelt({ CTRL: "ctrl", CONTROL: "ctrl", ALT: "alt", SHIFT: "shift", CMD: "super" }), {
  maxLength: 3,
});
const key = spelt({
  A: "a",
  7: "7",
  F12: "F12",
  ESC: "Escape",
  BACK_SPACE: "BackSpace",
  NUMPAD3: "KP_3",
  "/": "U002f",
  "+": "U002b",
});
const chord = (held, last) => [...held, last].map(({ text }) => text).join("+");
const values = (held) => held.map(({ value }) => value);
const typable = fc
  .string({ unit: fc.constantFrom(..."ab :,+@-é😀\t"), minLength: 1, maxLength: 12 })
  .filter((text) => text === text.trim() && !/,\s*([a-z]+:|$)/.test(text));

/** A step's value as written, and what it means. */
const step = fc.oneof(
  fc.nat(2000).map((ms) => [String(ms), { kind: "delay", ms }]),
  key.map(({ text, value }) => [text, { kind: "stick", key: value }]),
  fc
    .tuple(modifiers, key)
    .map(([held, last]) => [chord(held, last), { kind: "press", modifiers: values(held), key: last.value }]),
  typable.map((text) => [text, { kind: "type", text }]),
  fc
    .tuple(
      modifiers,
      spelt({ LEFT: 1, MMB: 2, RIGHT: 3 }),
      fc.constantFrom("", "screenshot:", "screen:"),
      fc.nat(9999),
      fc.nat(9999),
    )
    .map(([held, button, origin, x, y]) => [
      `${chord(held, button)}@${origin}${x},${y}`,
      {
        kind: "click",
        modifiers: values(held),
        button: button.value,
        origin: origin.slice(0, -1) || "screenshot",
        x,
        y,
      },
    ]),
);
const separator = fc.constantFrom(",", ", ", " ,\t", "\n", "\r\n", ",\n\n", ", # press:A, nonsense\n");
const written = step.chain(([value, meaning]) =>
  fc.tuple(anyCase(meaning.kind), separator).map(([kind, end]) => ({ text: `${kind}:${value}${end}`, meaning })),
);
const sequence = fc.array(written, { minLength: 1, maxLength: 12 });
const textOf = (steps) => steps.map(({ text }) => text).join("");

function refusal(text) {
  try {
    parseSequence(text);
  } catch (error) {
    return error.text;
  }
}

test("any sequence means the same however it is spaced, cased and commented", () => {
  const property = fc.property(sequence, (steps) => {
    expect(parseSequence(textOf(steps))).toEqual(steps.map(({ meaning }) => meaning));
  });
  fc.assert(property, SEEDED);
});

test("one bad step anywhere refuses the whole sequence, and is named", () => {
  const bad = fc.constantFrom(
    ...[
      "press:NOPE",
      "press:HYPER+A",
      "press:CTRL+",
      "stick:CTRL+A",
      "type:",
      "delay:-1",
      "delay:1.5",
      "wait:5",
      "type:a\u001b",
    ],
    ...[
      "click:Left",
      "click:Left@-1,2",
      "click:Left@component:Tree",
      "click:Left@tag:ok",
      "click:Fourth@1,2",
      "press:constructor",
    ],
  );
  const property = fc.property(sequence, bad, sequence, (before, text, after) => {
    expect(refusal(`${textOf(before)}${text}\n${textOf(after)}`)).toContain(
      `Error [invalid_arguments]: Step ${before.length + 1}, `,
    );
  });
  fc.assert(property, SEEDED);
});

test("no text crashes the parser, or gives xdotool anything but a plain keysym", () => {
  const piece = fc.oneof(
    fc.constantFrom("press:", "stick:", "click:", "+", ",", "@", "\n", "--", "CTRL"),
    fc.string({ unit: "binary", maxLength: 2 }),
  );
  const property = fc.property(
    fc.constantFrom("press:", "stick:", ""),
    fc.array(piece, { maxLength: 4 }),
    (start, pieces) => {
      let steps = [];
      try {
        steps = parseSequence(start + pieces.join(""));
      } catch (error) {
        expect(error).toBeInstanceOf(RigError);
      }
      for (const each of steps.filter(({ key }) => key !== undefined)) expect(each.key).toMatch(/^\w+$/);
    },
  );
  fc.assert(property, { ...SEEDED, numRuns: 3000 });
});

test.for([
  ["", "no steps"],
  ["# only a comment", "no steps"],
  ["press:ENTR", 'Did you mean "ENTER"?'],
  ["type:one, two: three", "press:COMMA"],
  ["type:git checkout fix#12\npress:ENTER", "press:NUMBER_SIGN"],
  ["type:color: #fff", "press:NUMBER_SIGN"],
  ["delay:40000, delay:40000", "[limit_exceeded]"],
  [`type:${"a".repeat(10_000)}`, "[limit_exceeded]"],
])("refusal %# says what is wrong", ([text, words]) => {
  expect(refusal(text)).toContain(words);
});

test.for([
  ["● cart.ts - shop - Visual Studio Code", "shop", true],
  ["shop – Cart.java [core]", "shop", true],
  ["shop [~/work/shop] – Cart.java", "shop", true],
  ["a.ts — my - shop — Cursor", "my - shop", true],
  ["a.ts - shop [SSH: box] - Cursor", "shop [SSH: box]", true],
  ["shop.ts - shop-admin - Visual Studio Code", "shop", false],
  ["work shop – Cart.java", "shop", false],
])("the title %j names %j: %j", ([title, name, expected]) => {
  expect(isNamedIn(title, name)).toBe(expected);
});
