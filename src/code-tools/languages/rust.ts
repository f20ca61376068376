import type { Syntax } from "./syntax.ts";

export const rust: Syntax = {
  id: "rust",
  title: "Rust",
  extensions: [".rs"],
  name: /^(r#)?[^#@?!']+$/,
};
