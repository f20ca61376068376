export { diagnostics } from "./diagnostics.ts";
export { applyCodeAction, formatFile, listCodeActions } from "./edits/actions.ts";
export { renameSymbol } from "./edits/rename.ts";
export {
  callHierarchy,
  describeSymbol,
  findDefinition,
  findImplementations,
  findReferences,
  findSymbol,
  outline,
} from "./navigation.ts";
