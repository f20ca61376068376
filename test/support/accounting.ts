/** The `file:line` of each place in an answer, before and after its line "Possible:". */
export function sureAndPossible(answer) {
  const [sure, possible = ""] = answer.split(/^New errors:$/m)[0].split(/^Possible:$/m);
  const lines = (text) => [...new Set(text.match(/^\S+?:\d+(?=:\d+: )/gm))];
  return { sure: lines(sure), possible: lines(possible) };
}
