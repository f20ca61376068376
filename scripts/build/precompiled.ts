import { readFileSync } from "node:fs";
import { Script } from "node:vm";

declare const BUNDLE_NAME: string;

// The whole of dist/rigd.cjs and dist/rigctl.cjs. Parsing a bundle would be a third of its start-up, so
// the build keeps V8's compiled form beside it. Another version of Node ignores that, and parses.
const filename = `${BUNDLE_NAME}.bundle.js`;
const source = readFileSync(`${__dirname}/${filename}`, "utf8");
const cachedData = readFileSync(`${__dirname}/${BUNDLE_NAME}.v8`);
new Script(source, { filename, cachedData }).runInThisContext()(require, __dirname, __filename);
