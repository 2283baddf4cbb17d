import type { UiNode } from "./node.ts";

/** What a spreadsheet's cell holds, whatever it shows. With `cut`, the app gives only the start of the formula. */
export interface CellContent {
  number?: number;
  formula?: string;
  cut?: true;
}

/** A `sheetCell`. One that was sought comes with its content. */
export interface CellNode extends UiNode {
  content?: CellContent;
}
