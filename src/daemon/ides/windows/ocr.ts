import type { Environment } from "../../../common/environment.ts";
import { outputOrThrow, runProgram } from "./programs.ts";

/** Below this percentage, a "word" is mostly an icon. */
const MIN_CONFIDENCE = 30;
const ZOOM = 2;

/**
 * Tesseract expects large dark print on white, and skips the label of a blue button. So each pixel is replaced by
 * its distance from the background around it, which a median of sparse samples finds.
 */
const AS_PRINT = [
  "png:- -colorspace gray ( +clone -sample 25%x50% -statistic median 9x9 -sample 400%x200% )",
  `-compose difference -composite -negate -resize ${ZOOM * 100}% -depth 8 pgm:-`,
].flatMap((part) => part.split(" "));

/** Mode 11 finds scattered text. */
const AS_TABLE = "- - --psm 11 -c tessedit_do_invert=0 tsv".split(" ");

export interface Word {
  readonly text: string;
  /** Left, top, width and height, in the picture's pixels. */
  readonly box: readonly number[];
}

export async function readWords(png: Buffer, base: Environment): Promise<Word[]> {
  // More threads are slower on one picture.
  const env = { ...base, OMP_THREAD_LIMIT: "1" };
  const print = outputOrThrow(await runProgram("convert", AS_PRINT, env, png), "Preparing the screenshot");
  const table = outputOrThrow(await runProgram("tesseract", AS_TABLE, env, print), "Reading the screenshot");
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
