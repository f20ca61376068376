import type { Environment } from "../../common/environment.ts";
import { RigError } from "../../common/errors.ts";
import { asPrint } from "./ink.ts";
import { outputOrThrow, runProgram } from "./programs.ts";

/** Below this percentage, a "word" is mostly an icon. */
const MIN_CONFIDENCE = 30;
/** A 5K screen. */
const MAX_PIXELS = 5120 * 2880;
/** Tesseract wants letters larger than a screen's. */
const ZOOM = 2;

export interface Word {
  readonly text: string;
  /** Left, top, width and height, in the picture's pixels. */
  readonly box: readonly number[];
}

export async function readWords(png: Buffer, base: Environment): Promise<Word[]> {
  const [width, height] = [png.readUInt32BE(16), png.readUInt32BE(20)];
  if (width * height > MAX_PIXELS) {
    throw new RigError(
      "limit_exceeded",
      `The window is ${width}x${height}, and OCR takes at most ${MAX_PIXELS} pixels.`,
      {
        next: "Take the screenshot without ocr.",
      },
    );
  }
  // More threads are slower on one picture.
  const env = { ...base, OMP_THREAD_LIMIT: "1" };
  const pipe = async (input: Buffer, program: "convert" | "tesseract", args: string): Promise<Buffer> =>
    outputOrThrow(await runProgram(program, args.split(" "), env, { input }), "Reading the screenshot");
  const print = asPrint(await pipe(png, "convert", "png:- -depth 8 gray:-"), width);
  const enlarged = await pipe(print, "convert", `-size ${width}x${height} -depth 8 gray:- -resize ${ZOOM}00% pgm:-`);
  // Mode 11 finds scattered text.
  const table = await pipe(enlarged, "tesseract", "- - --psm 11 -c tessedit_do_invert=0 tsv");
  return table
    .toString()
    .split("\n")
    .flatMap((row) => {
      const cells = row.split("\t");
      const text = cells[11]?.trim();
      const box = cells.slice(6, 10).map((pixels) => Math.round(Number(pixels) / ZOOM));
      return text && Number(cells[10]) >= MIN_CONFIDENCE ? { text, box } : [];
    });
}
