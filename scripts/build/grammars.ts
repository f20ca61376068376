import { cpSync } from "node:fs";
import { basename } from "node:path";

const GRAMMARS = ["typescript", "tsx", "python", "go", "rust", "cpp", "java"];

/** The parser and its grammars are loaded from files, when a language is first met. Returns where they came from. */
export function copyGrammars(): string[] {
  const files = [
    "node_modules/web-tree-sitter/web-tree-sitter.wasm",
    ...GRAMMARS.map((name) => `node_modules/@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`),
  ];
  for (const file of files) cpSync(file, `dist/grammars/${basename(file)}`);
  return files;
}
