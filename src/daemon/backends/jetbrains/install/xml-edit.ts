import type * as ParseXml from "@rgrove/parse-xml";
import type { XmlElement } from "@rgrove/parse-xml";
import * as z from "zod";
import { messageOf } from "../../../../common/errors.ts";
import { invalidFile } from "../../../../common/user-files/jsonc.ts";
import { childrenOf } from "./settings.ts";

// No XML library gives a file back as it found it, so edits are spliced into the text at the parser's offsets.

/** The way from `<application>` to an element: each tag, with the attribute and value that tell it from its siblings. */
export const placeSchema = z.array(z.object({ tag: z.string(), key: z.tuple([z.string(), z.string()]).optional() }));

export type XmlPlace = z.infer<typeof placeSchema>;

const EMPTY_FILE = "<application>\n</application>";
const START_TAG = /<[^\s/>]+(?:\s+[^\s=]+\s*=\s*(?:"[^"]*"|'[^']*'))*\s*\/?>/y;
const ATTRIBUTE = /\s([^\s=]+)\s*=\s*("[^"]*"|'[^']*')/g;

/** One of an IDE's `options/*.xml`. A missing or empty file is one without settings. */
export class SettingsXml {
  readonly root: XmlElement;
  private readonly text: string;

  /** Throws `invalid_file`. */
  constructor(file: string, text: string | undefined) {
    this.text = text?.trim() ? text : EMPTY_FILE;
    // Loaded on first use, and at once: a question of trust cannot wait for an import.
    const { parseXml }: typeof ParseXml = require("@rgrove/parse-xml");
    try {
      this.root = parseXml(this.text, { includeOffsets: true, preserveComments: true }).root as XmlElement;
    } catch (error) {
      const cause = messageOf(error).split(/ \(line |\n/)[0];
      throw invalidFile(file, (error as { line?: number }).line, `not valid XML (${cause}).`);
    }
    if (this.root.name !== "application") throw invalidFile(file, undefined, "its root element is not <application>.");
  }

  elementAt(place: XmlPlace): XmlElement | undefined {
    return this.along(place)[place.length];
  }

  /** The text in which the element's `value` is this. Whatever is missing on the way to it is added. */
  withValue(place: XmlPlace, value: string): string {
    const found = this.along(place);
    const deepest = found.at(-1) as XmlElement;
    const startTag = this.startTagOf(deepest);
    const tagEnd = deepest.start + startTag.length;
    if (found.length > place.length) {
      const attribute = [...startTag.matchAll(ATTRIBUTE)].find(([, name]) => name === "value");
      const end = attribute ? attribute.index + attribute[0].length : startTag.search(/\s*\/?>$/);
      const [from, added] = attribute ? [end - (attribute[2] as string).length, ""] : [end, " value="];
      return this.spliced(deepest.start + from, deepest.start + end, added + quoted(value));
    }
    const newline = /\r\n?|\n/.exec(this.text)?.[0] ?? "\n";
    const unit = /[\r\n]([ \t]+)<component/.exec(this.text)?.[1] ?? "  ";
    const outer = newline + this.indentBefore(deepest.start).replace(/^[\r\n]+/, "");
    const added = rendered(place.slice(found.length - 1), value, outer + unit, unit);
    if (startTag.endsWith("/>")) {
      return this.spliced(deepest.start + startTag.search(/\s*\/>$/), tagEnd, `>${added}${outer}</${deepest.name}>`);
    }
    const endTag = this.text.lastIndexOf("</", deepest.end - 1);
    const at = this.text.slice(0, endTag).trimEnd().length;
    return this.spliced(at, at, at === endTag ? added + outer : added);
  }

  /** The text without the element, nor those around it that hold nothing else. */
  without(place: XmlPlace): string {
    let element = this.elementAt(place);
    if (!element) return this.text;
    for (const parent of this.along(place).slice(1, -1).reverse()) {
      if (parent.children.filter((child) => child.type !== "text").length > 1) break;
      element = parent;
    }
    return this.spliced(element.start - this.indentBefore(element.start).length, element.end, "");
  }

  /** The root, and each element of the place for as long as they exist. */
  private along(place: XmlPlace): XmlElement[] {
    const found = [this.root];
    for (const { tag, key } of place) {
      const next = childrenOf(found.at(-1), tag).findLast(({ attributes }) => !key || attributes[key[0]] === key[1]);
      if (!next) break;
      found.push(next);
    }
    return found;
  }

  private startTagOf({ start }: XmlElement): string {
    START_TAG.lastIndex = start;
    return START_TAG.exec(this.text)?.[0] ?? "";
  }

  /** The line break and indentation just before an offset, if only those are there. */
  private indentBefore(offset: number): string {
    const before = this.text.slice(0, offset);
    return /(\r\n?|\n)[ \t]*$/.exec(before.slice(before.trimEnd().length))?.[0] ?? "";
  }

  private spliced(from: number, to: number, inserted: string): string {
    return this.text.slice(0, from) + inserted + this.text.slice(to);
  }
}

function rendered([first, ...inner]: XmlPlace, value: string, marker: string, unit: string): string {
  const { tag, key } = first as XmlPlace[number];
  const opening = `${marker}<${tag}${key ? ` ${key[0]}=${quoted(key[1])}` : ""}`;
  if (inner.length === 0) return `${opening} value=${quoted(value)} />`;
  return `${opening}>${rendered(inner, value, marker + unit, unit)}${marker}</${tag}>`;
}

const ENTITIES: Record<string, string> = { "&": "&amp;", "<": "&lt;", ">": "&gt;", '"': "&quot;" };

function quoted(value: string): string {
  return `"${value.replace(/[&<>"\t\r\n]/g, (sign) => ENTITIES[sign] ?? `&#${sign.charCodeAt(0)};`)}"`;
}
