import { expect, test } from "vitest";
import { cellTook, sheetRows } from "../../../native-helper/engine/tree/cells.ts";

const sum = { formula: "=SUM(B2", cut: true };

test.each<[string, any, any, boolean | undefined]>([
  ["350.50", ["", {}], ["350.5", { number: 350.5 }], true],
  ["1200", ["", {}], ["$1,200.00", { number: 1200 }], true],
  ["0.126", ["", {}], ["0.13", { number: 0.126 }], true],
  ["0.126", ["", {}], ["0.13", { number: 0.13 }], false],
  ["0.126", ["", {}], ["0.13", undefined], undefined],
  ["0.13", ["0.13", { number: 0.126 }], ["0.13", { number: 0.126 }], false],
  ["15%", ["", {}], ["15.00%", { number: 0.15 }], true],
  ["007", ["", {}], ["007", { number: 0 }], true],
  ["0", ["", {}], ["", { number: 0 }], false],
  ["7", ["7", {}], ["7", { number: 7, formula: "=3+4" }], false],
  ["15", ["Rent", {}], ["Rent", { number: 0 }], false],
  ["1/5/2027", ["", {}], ["01/05/27", { number: 46392 }], undefined],
  ["=a1 + 2", ["7", {}], ["7", { formula: "=A1+2" }], true],
  ['=if(A1;"a")', ["", {}], ["A", { formula: '=IF(A1,"A")' }], undefined],
  ["=A1+2", ["", {}], ["9", { formula: "=A1+22" }], undefined],
  ["=A1+2", ["9", { formula: "=A1" }], ["9", { formula: "=A1" }], false],
  ["=A1+2", ["", {}], ["=A1+2", { number: 0 }], false],
  ["=A1+2", ["", {}], ["9", undefined], undefined],
  ["=SUM(B2:B4)", ["", {}], ["1630.5", sum], undefined],
  ["=SUM(B2:B4)", ["", {}], ["1630.5", { formula: "=SUM(B2:B4)" }], true],
  ["=SUM(B2:B4)", ["", {}], ["1630.5", { formula: "=SUM(B2:B40)" }], undefined],
  ["=SUM(B2:B4)", ["1630.5", sum], ["1630.5", sum], undefined],
  ["=MAX(B2:B4)", ["", {}], ["1630.5", sum], undefined],
  ["R", ["", {}], ["Rent", { number: 0 }], false],
])("%s typed into a cell that was %j and is now %j is taken: %s", (typed, before, now, taken) => {
  const cell = ([value, content]: any) => ({ value, content });
  expect(cellTook(typed, cell(before), cell(now))).toBe(taken);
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
