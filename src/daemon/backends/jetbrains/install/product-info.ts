import { dirname, join } from "node:path";
import * as z from "zod";
import { parseJson } from "../../../../common/json.ts";
import { readForeignFile } from "../../../system/foreign-files.ts";

const optionalText = z.string().optional().catch(undefined);

const schema = z.object({
  name: z.string(),
  version: z.string(),
  versionSuffix: optionalText,
  buildNumber: z.string(),
  productCode: z.string(),
  productVendor: z.string().catch("JetBrains"),
  dataDirectoryName: z.string().regex(/^\w[\w.-]*$/),
  envVarBaseName: optionalText,
  launch: z
    .array(z.object({ os: z.string(), arch: optionalText, launcherPath: z.string(), vmOptionsFilePath: optionalText }))
    .catch([]),
});

export type ProductInfo = z.infer<typeof schema> & {
  /** The folder that holds the file. Its paths are relative to this. */
  readonly folder: string;
};

/** Reads the `product-info.json` of an install root, or of a macOS `X.app` or `X.app/Contents`. */
export function readProductInfo(root: string): ProductInfo | undefined {
  for (const place of [".", "Resources", "Contents/Resources"]) {
    const file = readForeignFile(join(root, place, "product-info.json"));
    const info = file && schema.safeParse(parseJson(file.text)).data;
    if (info) return { ...info, folder: dirname(file.path) };
  }
  return undefined;
}
