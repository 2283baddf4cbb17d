/** The field that a table opens over a cell, as for renaming a file. The table does not list it, but it announces itself. */
import { centre } from "../../../../src/protocol/node.ts";
import type { Element, Reference } from "./element.ts";
import { ariaRole, has } from "./roles.ts";
import { ancestry } from "./strays.ts";

/** For each table, the editor that its last read found. */
const open = new WeakMap<Element, Element | undefined>();

async function isEditorOf(table: Element, field: Element): Promise<boolean> {
  // Reads have found any other field in its own place.
  if (field.parent && field.parent !== table) return false;
  const role = ariaRole(field.role || (await field.readRole()));
  if ((role !== "textbox" && role !== "spinbutton") || !has(await field.states(), "showing")) return false;
  const [box, line] = await Promise.all([field.box(), ancestry(field)]);
  if (!box || !line.includes(table)) return false;
  // A table may also have fields in its header, for filtering.
  const { x, y } = centre(box);
  const point = [Math.round(x), Math.round(y), table.link.coordinates];
  return (
    table.link.passing(await table.ask<Reference>("Component.GetAccessibleAtPoint", "iiu", ...point)) !== undefined
  );
}

export async function editorOf(table: Element): Promise<Element | undefined> {
  const { toolkit, announced, dialect } = table.link;
  if ((toolkit !== "qt" && toolkit !== "atk") || dialect) return undefined;
  const fields = [...announced, open.get(table) ?? []].flat();
  const found = await Promise.all(fields.map((field) => isEditorOf(table, field)));
  open.set(table, fields[found.indexOf(true)]);
  return open.get(table);
}
