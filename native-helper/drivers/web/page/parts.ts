/** A code or a number that is spread over a row of small fields, which hand the focus on as they fill. */
import { lineage } from "./dom.ts";

const MOST_CHARACTERS = 6;
const WIDEST_PX = 64;
/** Without a stated length, fewer small fields in a row are more likely a date or a size. */
const FEWEST_BOXES = 4;

function isPart(element: unknown): element is HTMLInputElement {
  if (!(element instanceof HTMLInputElement) || !/^(text|tel|number|password)$/.test(element.type)) return false;
  return element.maxLength > 0 ? element.maxLength <= MOST_CHARACTERS : element.offsetWidth <= WIDEST_PX;
}

/** The field and those that follow it, or nothing for a field that stands alone. */
export function partsFrom(field: unknown): HTMLInputElement[] {
  if (!isPart(field)) return [];
  for (const shell of lineage(field).slice(1, 4)) {
    if (shell.localName === "tr") break;
    const inputs = [...shell.querySelectorAll("input")].filter(({ offsetWidth }) => offsetWidth > 1);
    if (inputs.length < 2) continue;
    if (field.maxLength < 0 && inputs.length < FEWEST_BOXES) break;
    const { top } = field.getBoundingClientRect();
    const rest = inputs.slice(Math.max(0, inputs.indexOf(field)));
    const end = rest.findIndex(
      (each) => !isPart(each) || each.type !== field.type || Math.abs(each.getBoundingClientRect().top - top) > 4,
    );
    const parts = end === -1 ? rest : rest.slice(0, end);
    return parts[0] === field && parts.length > 1 ? parts : [];
  }
  return [];
}

/** The text cut into what each part takes, if it is too long for the first and fills those that it reaches. */
export function spread(field: unknown, text: string): string[] | undefined {
  const parts = partsFrom(field);
  let rest = (parts[0]?.maxLength ?? 0) > 0 ? text.replace(/[\s()/.-]/g, "") : text;
  const pieces: string[] = [];
  for (const { maxLength } of parts) {
    const length = Math.max(1, maxLength);
    if (rest.length < length) break;
    pieces.push(rest.slice(0, length));
    rest = rest.slice(length);
  }
  return rest === "" && pieces.length > 1 ? pieces : undefined;
}
