import { createRequire } from "node:module";
import { getSystemErrorMap } from "node:util";
import type * as Koffi from "koffi";
import { inPackage } from "./package.ts";

let koffi: typeof Koffi | undefined;

/**
 * A function of the C library that Node has no binding for, bound on first use. It returns its number, or the name
 * of its error: ENOSYS where the system lacks it.
 */
export function libcFunction(prototype: string): (...args: unknown[]) => number | string {
  let bound: ((...args: unknown[]) => number) | null | undefined;
  return (...args) => {
    try {
      koffi ??= createRequire(inPackage("package.json"))("koffi") as typeof Koffi;
      if (bound === undefined) bound = koffi.load(null).func(prototype);
    } catch {
      bound = null;
    }
    if (!bound || !koffi) return "ENOSYS";
    const result = bound(...args);
    return result >= 0 ? Number(result) : (getSystemErrorMap().get(-koffi.errno())?.[0] ?? "EIO");
  };
}
