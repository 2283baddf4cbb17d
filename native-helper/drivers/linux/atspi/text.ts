import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Element } from "./element.ts";
import { ROLE } from "./roles.ts";

const BY_LINE = 3;
export const EMBEDDED = "\ufffc";
const RICH_DEPTH = 8;
/** List items, paragraphs, headings and sections. */
const BLOCKS = [32, 73, 83, 85];
/** One character over and over, but for the last one typed, which may show for a moment. */
const MASK = /^(.)\1*.?$/u;
/** Newer versions of GTK 4 hand these out in place of the text. */
const BULLETS = /^([●•∙✱✺])\1*$/u;

export async function characterCount(element: Element): Promise<number | undefined> {
  return element.get<number>("Text", "CharacterCount");
}

/**
 * GTK 4 gives a hidden entry the plain role and hands out its text, but what it draws gives it away. Undefined where
 * this read cannot tell.
 */
async function isMasked(element: Element): Promise<boolean | undefined> {
  const draw = async (): Promise<string | undefined> =>
    (await element.ask<[string]>("Text.GetStringAtOffset", "iu", 0, BY_LINE))?.[0];
  const drawn = await draw();
  if (drawn !== undefined && BULLETS.test(drawn)) return true;
  if (drawn === undefined || !MASK.test(drawn) || drawn === (await readText(element))?.text) return false;
  // The two differ also in a plain field that is being typed in.
  return (/^[^\p{L}\p{N}]/u.test(drawn) && drawn === (await draw())) || undefined;
}

/** Whether a one-line field hides its text, or may. A field can start to at any time, so this is asked on every read. */
export async function isSecret(element: Element): Promise<boolean> {
  if (element.secret) return true;
  const [role, masked] = await Promise.all([
    element.readRole(),
    element.link.toolkit === "gtk4" && element.role !== ROLE.password && isMasked(element),
  ]);
  element.secret = role === ROLE.password || masked === true;
  return element.secret || masked === undefined;
}

/** All of an element's text, up to the limit. Undefined if it could not be read. */
export async function readText(
  element: Element,
  depth = 0,
  counted?: number,
): Promise<{ text: string; cut: boolean } | undefined> {
  const count = counted ?? (await characterCount(element));
  if (count === undefined) return undefined;
  const text = count > 0 ? await element.ask<string>("Text.GetText", "ii", 0, Math.min(count, LIMITS.text)) : "";
  if (text === undefined) return undefined;
  const rich = element.link.toolkit === "web" && text.includes(EMBEDDED) && depth < RICH_DEPTH;
  return { text: rich ? await withEmbedded(element, text, depth) : text, cut: count > LIMITS.text };
}

/** In a page's rich text, one character stands for each paragraph, link or picture. */
async function withEmbedded(element: Element, text: string, depth: number): Promise<string> {
  const parts = text.split(EMBEDDED).map(async (plain, at, all) => {
    const link = at < all.length - 1 ? await element.find("Hypertext.GetLink", "i", at) : undefined;
    const inner = await link?.find("Hyperlink.GetObject", "i", 0);
    if (!inner || (await inner.readRole()) === ROLE.password) return plain;
    const content = (await readText(inner, depth + 1))?.text ?? "";
    const block = BLOCKS.includes(inner.role);
    return block ? `${plain && `${plain}\n`}${content.replace(/\n$/, "")}\n` : plain + content;
  });
  return (await Promise.all(parts)).join("").replace(/\n$/, "");
}

export async function documentUrl(document: Element): Promise<string | undefined> {
  const names = ["URI", "DocURL"];
  const urls = await Promise.all(names.map((name) => document.ask<string>("Document.GetAttributeValue", "s", name)));
  return urls.find(Boolean);
}
