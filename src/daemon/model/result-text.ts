import { textOf, withNote } from "../../common/results.ts";
import { resultRewrite, resultTask } from "./result-task.ts";

/** Longer than any refusal that a server gives. */
const LEADING_LENGTH = 1024 * 1024;

export const leadingText = resultTask("leadingText", "light", (result) => textOf(result).slice(0, LEADING_LENGTH));

export const noted = resultRewrite("noted", "light", (result, note: string) => withNote(result, note));
