/** Neighbours this close in grey are one surface, so that a shadow or a gradient is too. */
const SAME_GREY = 2;
/** A button is larger than this, and the inside of a letter is smaller. */
const MIN_BACKGROUND_PIXELS = 350;
const INK = -1;
const UNSEEN = 0;

/**
 * Turns a picture of an interface, one byte of grey a pixel, into black print on white. Tesseract expects that, and
 * otherwise skips light text and whatever has a frame: the default button of a dialog is both.
 *
 * Large even surfaces are backgrounds, and the rest is ink. A letter lies on one background and a frame between two.
 */
export function asPrint(grey: Uint8Array, width: number): Buffer {
  const at = (pixel: number): number => grey[pixel] as number;
  const surfaces = new Int32Array(grey.length);
  const members = new Int32Array(grey.length);

  /** The pixels that can be reached from `start`. `enter` is asked about each step, and must accept a pixel only once. */
  function spread(start: number, enter: (to: number, from: number) => boolean): Int32Array {
    members[0] = start;
    let count = 1;
    const step = (to: number, from: number): void => {
      if (to >= 0 && to < grey.length && enter(to, from)) members[count++] = to;
    };
    for (let index = 0; index < count; index++) {
      const from = members[index] as number;
      if (from % width > 0) step(from - 1, from);
      if (from % width < width - 1) step(from + 1, from);
      step(from - width, from);
      step(from + width, from);
    }
    return members.subarray(0, count);
  }

  for (let start = 0; start < grey.length; start++) {
    if (surfaces[start] !== UNSEEN) continue;
    const id = start + 1;
    surfaces[start] = id;
    const surface = spread(start, (to, from) => {
      if (surfaces[to] !== UNSEEN || Math.abs(at(to) - at(from)) > SAME_GREY) return false;
      surfaces[to] = id;
      return true;
    });
    if (surface.length < MIN_BACKGROUND_PIXELS) for (const pixel of surface) surfaces[pixel] = INK;
  }

  const print = Buffer.alloc(grey.length, 255);
  for (let start = 0; start < grey.length; start++) {
    if (surfaces[start] !== INK) continue;
    surfaces[start] = UNSEEN;
    const backgrounds = new Set<number>();
    let paper = 0;
    const blot = spread(start, (to) => {
      const surface = surfaces[to] as number;
      if (surface === INK) surfaces[to] = UNSEEN;
      else if (surface !== UNSEEN && !backgrounds.has(surface)) {
        backgrounds.add(surface);
        paper = at(to);
      }
      return surface === INK;
    });
    if (backgrounds.size === 1) for (const pixel of blot) print[pixel] = 255 - Math.abs(at(pixel) - paper);
  }
  return print;
}
