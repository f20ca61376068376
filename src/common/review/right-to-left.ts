/** The blocks that Unicode keeps for right-to-left scripts, with their digits and punctuation. */
const LETTER = String.raw`[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}]`;
const RUN = new RegExp(String.raw`${LETTER}(?:[ \u200c\u200d]*${LETTER})*`, "gu");

/**
 * A line of code as rows that keep their order on any display: the line with a marker for each right-to-left run, then
 * a row for each run. Two runs in one row would swap what is between them, and terminals ignore direction isolates.
 */
export function inWrittenOrder(line: string): [code: string, ...runs: string[]] {
  const runs: string[] = [];
  const code = line.replace(RUN, (run) => {
    const marker = `‹rtl ${runs.length + 1}›`;
    runs.push(`${marker} ${run}`);
    return marker;
  });
  return [code, ...runs];
}
