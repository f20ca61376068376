import { join } from "node:path";

/** A path inside the installed package. Every executable is a bundle directly under `dist/`. */
export function inPackage(...segments: string[]): string {
  return join(__dirname, "..", ...segments);
}
