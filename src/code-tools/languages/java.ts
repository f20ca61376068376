import { PLAIN_NAME, type Syntax } from "./syntax.ts";

export const java: Syntax = {
  id: "java",
  title: "Java",
  extensions: [".java"],
  usedFrom: [".kt", ".scala", ".groovy"],
  name: PLAIN_NAME,
};
