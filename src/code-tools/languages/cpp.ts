import { PLAIN_NAME, type Syntax } from "./syntax.ts";

export const cpp: Syntax = {
  id: "cpp",
  title: "C and C++",
  extensions: [".c", ".h", ".cc", ".cpp", ".cxx", ".hh", ".hpp", ".hxx"],
  usedFrom: [".m", ".mm", ".cu", ".inl", ".ipp"],
  name: PLAIN_NAME,
};
