// Floors for apps that hold a table too long to walk. Finding the table and its cells is off the clock.
import { type Step, until } from "../race.ts";
import { type Address, type Raw, STATE } from "./raw.ts";

/** Searches closed menus too, and never asks for the children of a table that makes them on demand. */
async function search(
  raw: Raw,
  node: Address,
  fits: (node: Address, isTable: boolean) => Promise<boolean>,
): Promise<Address | undefined> {
  const [states] = await raw.atspi(node, "Accessible.GetState");
  const isTable = Boolean(states & STATE.managesDescendants);
  if (await fits(node, isTable)) return node;
  for (const child of isTable ? [] : await raw.atspi(node, "Accessible.GetChildren")) {
    const found = await search(raw, child, fits);
    if (found) return found;
  }
}

const known = new Map<string, Promise<Address>>();

function once(raw: Raw, pid: number, what: string, fits: Parameters<typeof search>[2]): Promise<Address> {
  const key = `${pid} ${what}`;
  if (!known.has(key))
    known.set(
      key,
      until(what, async () => search(raw, await raw.root(pid), fits)),
    );
  return known.get(key) as Promise<Address>;
}

export const rowCount = (raw: Raw, table: Address): Promise<number> => raw.property(table, "Table", "NRows");

export const longTable = (raw: Raw, pid: number): Promise<Address> =>
  once(raw, pid, "a long table", async (node, isTable) => isTable && (await rowCount(raw, node).catch(() => 0)) > 1000);

export const menuItem = (raw: Raw, pid: number, name: string): Promise<Address> =>
  once(raw, pid, name, async (node) => (await raw.property(node, "Accessible", "Name")) === name);

/** The cells between those at a table's top left and bottom right corners. */
async function cellsInView(raw: Raw, table: Address): Promise<Address[]> {
  const [x, y, width, height] = await raw.atspi(table, "Component.GetExtents", "u", 0);
  async function placeAt(left: number, top: number): Promise<number[]> {
    const cell = await raw.atspi(table, "Component.GetAccessibleAtPoint", "iiu", left, top, 0);
    const index = await raw.atspi(cell, "Accessible.GetIndexInParent");
    return Promise.all(["Row", "Column"].map((part) => raw.atspi(table, `Table.Get${part}AtIndex`, "i", index)));
  }
  // Clear of the column headers and the scroll bars.
  const [[top, left], [bottom, right]] = await Promise.all([
    placeAt(x + 30, y + 30),
    placeAt(x + width - 30, y + height - 30),
  ]);
  const range = (from: number, to: number): number[] => Array.from({ length: to - from + 1 }, (_, n) => from + n);
  const cellsOf = (row: number) =>
    range(left, right).map((column) => raw.atspi(table, "Table.GetAccessibleAt", "ii", row, column));
  return Promise.all(range(top, bottom).flatMap(cellsOf));
}

/** Walks the window round the table, and reads each cell in view with one call. Only that tells which are empty. */
export async function tableSnapshot(raw: Raw, pid: number): Promise<Step> {
  const [root, table] = [await raw.root(pid), await longTable(raw, pid)];
  const textOf = (node: Address): Promise<string> => raw.atspi(node, "Text.GetText", "ii", 0, -1);
  async function withText(cell: Address): Promise<Address[]> {
    const children = await raw.atspi(cell, "Accessible.GetChildren");
    if (children.length > 0) return (await Promise.all(children.map(withText))).flat();
    return textOf(cell).then(
      () => [cell],
      () => [],
    );
  }
  const cells = (await Promise.all((await cellsInView(raw, table)).map(withText))).flat();
  return async () => {
    const [nodes, ...texts] = await Promise.all([raw.walk(root, table[1]), ...cells.map(textOf)]);
    return { text: [...nodes.map(({ name }) => name), ...texts].join("\n") };
  };
}
