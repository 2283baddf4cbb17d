/** The addresses of a spreadsheet's cells and ranges. Rows and columns are counted from 0. */
import { range } from "./table.ts";

export type Spot = [row: number, column: number];
/** A range by its top left and bottom right cells. */
export type Span = [first: Spot, last: Spot];

const ADDRESS = /^([a-z]{1,3})([1-9]\d{0,6})$/;

/** One spot, or none if the text is no address. */
export function spotOf(address: string): Spot[] {
  const [, letters, digits] = ADDRESS.exec(address.toLowerCase()) ?? [];
  if (!letters) return [];
  return [[Number(digits) - 1, [...letters].reduce((sum, letter) => sum * 26 + letter.charCodeAt(0) - 96, 0) - 1]];
}

/** One span, or none if the text is no range such as `A1:C6`. */
export function spanOf(address: string): Span[] {
  const [[first] = [], [last] = [], more] = address.split(":").map(spotOf);
  return first && last && !more && first[0] <= last[0] && first[1] <= last[1] ? [[first, last]] : [];
}

function lettersOf(column: number): string {
  return column < 0 ? "" : lettersOf(Math.floor(column / 26) - 1) + String.fromCharCode(65 + (column % 26));
}

export function addressOf([row, column]: Spot): string {
  return lettersOf(column) + (row + 1);
}

export function sizeOf([[top, left], [bottom, right]]: Span): number {
  return (bottom - top + 1) * (right - left + 1);
}

export function spotsIn([[top, left], [bottom, right]]: Span): Spot[] {
  return range(top, bottom).flatMap((row) => range(left, right).map((column): Spot => [row, column]));
}

export function isWithin([row, column]: Spot, [[top, left], [bottom, right]]: Span): boolean {
  return row >= top && row <= bottom && column >= left && column <= right;
}
