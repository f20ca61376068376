import { existsSync } from "node:fs";
import { basename } from "node:path";
import { baseline, state, tool, write } from "./ide.ts";
import * as work from "./workspace.ts";

const INDEXING = "Project indexing was in progress; results may be incomplete — retry once indexing completes.";
const isNew = baseline >= 262;
const isIndexing = (project) => state.indexing.includes(project);
const partial = (project) => isIndexing(project) && { partialResultReason: INDEXING };

/** Only the newer versions say which tools just read. */
const reader = (name, signature, run, extra = {}) =>
  tool(name, signature, run, { ...(isNew && { annotations: { readOnlyHint: true, openWorldHint: false } }), ...extra });

const item = ({ file, line, column, word }) => ({
  filePath: file,
  startLine: line,
  startColumn: column,
  endLine: line,
  endColumn: column + word.length,
});

function symbolInfo({ filePath, line, column }, project) {
  const found = work.declarationOf(project, work.wordAt(project, filePath, line, column) ?? "\0");
  const symbolInfo = found && {
    name: found.word,
    declarationText: found.text,
    declarationFile: found.file,
    declarationLine: found.line,
  };
  return { documentation: found ? `Documentation of ${found.word}` : "", symbolInfo, ...(isNew && partial(project)) };
}

function fileProblems({ filePath, errorsOnly = true }, project) {
  if (isIndexing(project)) return { filePath, errors: [], timedOut: true };
  const all = work.problemsIn(project, filePath).map(({ text, ...problem }) => ({ ...problem, lineContent: text }));
  return { filePath, errors: all.filter(({ severity }) => !errorsOnly || severity === "ERROR") };
}

function lintFiles({ files }, project) {
  if (isIndexing(project)) return { items: [], more: true };
  const problemsOf = (file) => work.problemsIn(project, file).map(({ text, ...rest }) => ({ ...rest, lineText: text }));
  const items = files.map((filePath) => ({ filePath, problems: problemsOf(filePath) }));
  return { items: items.filter(({ problems }) => problems.length > 0) };
}

function createFile({ pathInProject, text = "", overwrite }, project) {
  const file = work.inProject(project, pathInProject);
  if (existsSync(file) && !overwrite) throw new Error(`File already exists: ${file}`);
  write(file, text);
}

/** Takes `*** Update File: <path>`, then one `-old` line and one `+new` line. */
function applyPatch({ input }, project) {
  const [file, before, after] = [/^\*\*\* Update File: (.*)/m, /^-(.*)/m, /^\+(.*)/m].map(
    (part) => part.exec(input)?.[1],
  );
  work.edit(project, file, (text) => text.replace(before, () => after));
  return "1 out of 1 operations applied.";
}

const COMMON = [
  reader("get_file_problems", "filePath* errorsOnly? timeout#", fileProblems),
  reader("get_project_modules", "", (_input, project) => ({ modules: [{ name: basename(project) }] }), {
    outputSchema: { type: "object", properties: { modules: { type: "array" } }, required: ["modules"] },
  }),
  reader("get_project_dependencies", "", () => ({ dependencies: [] })),
  reader("get_symbol_info", "filePath* line#* column#*", symbolInfo),
  reader("get_all_open_file_paths", "", () => ({ openFiles: [] })),
  reader("list_directory_tree", "directoryPath* maxDepth# timeout#", ({ directoryPath }, project) => ({
    traversedDirectory: directoryPath,
    tree: `${work.inProject(project, directoryPath)}/\n`,
    errors: [],
  })),
  tool("get_repositories", "", () => ({ roots: [{ pathRelativeToProject: "", vcsName: "Git" }] })),
  reader("get_run_configurations", "", () => ({ configurations: [{ name: "All tests" }] })),
  tool("create_new_file", "pathInProject* text overwrite?", createFile),
  tool("rename_refactoring", "pathInProject* symbolName* newName*", ({ symbolName, newName }, project) => {
    const files = work.rename(project, symbolName, newName);
    return baseline > 263 ? { applied: true } : `Successfully renamed '${symbolName}' in ${files.length} files`;
  }),
  tool("open_file_in_editor", "filePath*"),
  tool("execute_run_configuration", "configurationName* timeout# truncateMode", () => ({ output: "ok", exitCode: 0 })),
  tool("execute_terminal_command", "command* executeInShell? timeout# truncateMode", ({ command }) => ({
    command_output: `ran ${command}`,
    command_exit_code: 0,
  })),
];

const OLD = [
  reader("get_file_text_by_path", "pathInProject* truncateMode maxLinesCount#", ({ pathInProject }, project) =>
    work.read(project, pathInProject),
  ),
  reader("find_files_by_name_keyword", "nameKeyword* timeout#", ({ nameKeyword }, project) => ({
    files: work.filesOf(project).filter((file) => file.includes(nameKeyword)),
  })),
  reader(
    "search_in_files_by_text",
    "searchText* fileMask caseSensitive? maxUsageCount# timeout#",
    ({ searchText }, project) => ({
      entries: work
        .matches(project, work.literal(searchText))
        .map(({ file, line, text }) => ({ filePath: file, lineNumber: line, lineText: text })),
    }),
    // The real one demands a key that it leaves out, too.
    { outputSchema: { type: "object", properties: {}, required: ["entries", "probablyHasMoreMatchingEntries"] } },
  ),
  tool("replace_text_in_file", "pathInProject* oldText* newText* replaceAll?", (input, project) =>
    work.edit(project, input.pathInProject, (text) => text.replaceAll(input.oldText, () => input.newText)),
  ),
  tool("reformat_file", "path*", ({ path }, project) => work.reformat(project, path)),
];

const NEW = [
  reader("read_file", "file_path* offset# limit#", ({ file_path }, project) =>
    work.read(project, file_path).replace(/^/gm, (_start, at, text) => `L${text.slice(0, at).split("\n").length}: `),
  ),
  reader("lint_files", "files[]* min_severity timeout#", lintFiles),
  reader("search_text", "q* paths[] limit#", ({ q }, project) => ({
    items: work.matches(project, work.literal(q)).map(item),
  })),
  reader("search_symbol", "q* paths[] limit# include_external?", ({ q }, project) => ({
    items: work.symbolsLike(project, q).map(item),
    ...partial(project),
  })),
  reader("analyze_calls", "symbolFqn* analysisKind* depth# timeout#", ({ symbolFqn }, project) => {
    const uses = work.usesOf(project, symbolFqn.split(".").at(-1)).filter(({ declares }) => !declares);
    const tree = [symbolFqn, ...uses.map(({ file, line, text }) => `└── ${text.trim()} (${file}:${line})`)];
    return (isIndexing(project) ? `> Note: ${INDEXING}\n` : "") + tree.join("\n");
  }),
  tool("build_project", "rebuild? filesToRebuild[] timeout#", () => ({ isSuccess: true, problems: [] })),
  tool("apply_patch", "input*", applyPatch),
  tool("reformat_file", "files[]*", ({ files }, project) => {
    for (const file of files) work.reformat(project, file);
    return "ok";
  }),
  tool("execute_tool", "command*", ({ command }, project) => {
    const [name, ...words] = command.split(" ");
    const target = BUILT_IN_TOOLS.find((each) => each.name === name);
    if (!target) throw new Error(name ? `Tool '${name}' not found` : "Command is empty");
    const pairs = words.flatMap((word, at) => (word.startsWith("--") ? [[word.slice(2), words[at + 1]]] : []));
    return target.run(Object.fromEntries(pairs), project);
  }),
];

export const BUILT_IN_TOOLS = [...COMMON, ...(isNew ? NEW : OLD)];
