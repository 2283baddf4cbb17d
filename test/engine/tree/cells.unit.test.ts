import { expect, test } from "vitest";
import { cellTook, sheetRows } from "../../../native-helper/engine/tree/cells.ts";

test.each([
  ["350.50", "", "350.5", true],
  ["1200", "", "$1,200.00", true],
  ["0.126", "", "0.13", true],
  ["0.126", "0.13", "0.13", undefined],
  ["15", "", "16", false],
  ["15", "", "", false],
  ["15", "Rent", "Rent", false],
  ["1/5/2027", "", "01/05/27", undefined],
  ["0.15", "", "15%", undefined],
  ["=SUM(B2:B4)", "", "1630.5", true],
  ["=SUM(B2:B4)", "1630.5", "1630.5", undefined],
  ["=SUM(B2:B4)", "", "=SUM(B2", false],
  ["R", "", "Rent", false],
])("%s typed into a cell that showed %j and now shows %j is taken: %s", (typed, before, shown, taken) => {
  expect(cellTook(typed, before, shown)).toBe(taken);
});

test("a sheet's cells are laid out by their addresses", () => {
  const cells = Object.entries({ B1: "Cost", AA1: "Far", A3: "Rent", B3: "12", C4: "" }).map(([name, value]) => ({
    key: name,
    role: "cell",
    name,
    value,
    sheetCell: true as const,
    children: [],
  }));
  expect(sheetRows({ key: "t", role: "table", name: "", children: cells })).toEqual([
    ["", "A", "B", "AA"],
    ["1", "", "Cost", "Far"],
    ["3", "Rent", "12", ""],
  ]);
});
