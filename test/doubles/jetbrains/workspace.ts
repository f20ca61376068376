// A crude stand-in for an IDE's index: it works on words in the project's real files.
import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { isWithin } from "./ide.ts";

const DECLARES = /\b(func|function|fun|def|class|interface|type|const|var|val|let|fn|struct|void|int)\s+$/;

export function inProject(project, path) {
  const file = resolve(project, path);
  if (isWithin(file, project)) return file;
  throw new Error(`Specified path '${file}' points to the location outside of the project directory`);
}

export function read(project, path) {
  if (!existsSync(inProject(project, path))) throw new Error(`File not found: ${path}`);
  return readFileSync(inProject(project, path), "utf8");
}

export function edit(project, path, change) {
  writeFileSync(inProject(project, path), change(read(project, path)));
}

export function filesOf(project) {
  return readdirSync(project, { recursive: true })
    .filter((path) => !/(^|\/)\./.test(path) && statSync(join(project, path)).isFile())
    .sort();
}

export const literal = (text) => text.replace(/[^\w\s]/g, "\\$&");

export function matches(project, pattern, files = filesOf(project)) {
  return files.flatMap((path) =>
    read(project, path)
      .split("\n")
      .flatMap((text, index) =>
        [...text.matchAll(new RegExp(pattern, "g"))].map((match) => ({
          file: relative(project, resolve(project, path)),
          line: index + 1,
          column: match.index + 1,
          word: match[0],
          text,
          declares: DECLARES.test(text.slice(0, match.index)),
        })),
      ),
  );
}

export const usesOf = (project, word) => matches(project, `\\b${literal(word)}\\b`);
export const declarationOf = (project, word) => usesOf(project, word).find(({ declares }) => declares);
export const symbolsLike = (project, query) =>
  matches(project, `\\w*${literal(query)}\\w*`).filter(({ declares }) => declares);

export function wordAt(project, file, line, column) {
  const at = (each) => each.line === line && each.column <= column && column < each.column + each.word.length;
  return matches(project, "\\w+", [file]).find(at)?.word;
}

/** A line with `ERROR:` or `WARNING:` in it has that problem. */
export function problemsIn(project, file) {
  return matches(project, "(ERROR|WARNING): .*", [file]).map(({ word, text, line, column }) => {
    const [severity, description] = word.split(": ");
    return { severity, description, text, line, column };
  });
}

export function rename(project, word, newName) {
  const files = [...new Set(usesOf(project, word).map(({ file }) => file))];
  if (files.length === 0) throw new Error(`Couldn't find symbol '${word}'`);
  for (const file of files)
    edit(project, file, (text) => text.replace(new RegExp(`\\b${literal(word)}\\b`, "g"), newName));
  return files;
}

/** Formatting takes the spaces off the ends of lines. */
export const reformat = (project, file) => edit(project, file, (text) => text.replace(/[ \t]+$/gm, ""));
