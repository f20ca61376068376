import { resultRewrite } from "../../../model/result-task.ts";

/** Its descriptions and errors point to its own tools for projects, which agents do not have. */
export const withOurTools = (text: string): string => text.replace(/\bsteroid_(list_projects|open_project)\b/g, "$1");

/** An error may quote projects by the server's names, which rig would not take. The id of a run stays whole. */
export const errorInOurWords = resultRewrite(
  "errorInOurWords",
  "light",
  (result, names: readonly { theirs: string; ours: string }[]) => {
    const reword = (text: string): string =>
      names.reduce(
        (done, { theirs, ours }) =>
          done.replaceAll(theirs, (_, at: number) => (/[\w-]/.test(done[at - 1] ?? "") ? theirs : ours)),
        withOurTools(text),
      );
    return {
      ...result,
      content: result.content?.map((item) => (item.type === "text" ? { ...item, text: reword(item.text) } : item)),
    };
  },
);
