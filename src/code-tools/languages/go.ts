import { PLAIN_NAME, type Syntax } from "./syntax.ts";

export const go: Syntax = {
  id: "go",
  title: "Go",
  extensions: [".go"],
  name: PLAIN_NAME,
};
