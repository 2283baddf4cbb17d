/** Keys must follow an element from dump to dump, and never pass to another item. */
import fc from "fast-check";
import { expect, test } from "vitest";
import { Identities } from "../../../native-helper/drivers/common/phone/identity.ts";
import { blankSketch, conceal, rootSketch } from "../../../native-helper/drivers/common/phone/phone.ts";
import { walk } from "../../../src/protocol/node.ts";

const box = (y: number) => ({ x: 0, y, width: 100, height: 10 });
const node = (kind: string, y: number, fields = {}) => ({ ...blankSketch(kind, box(y)), role: kind, ...fields });
const text = (name: string, y: number) => node("text", y, { name });
const button = (name: string, y: number, fields = {}) => node("button", y, { name, tappable: true, ...fields });
const field = (value: string, y: number, fields = {}) =>
  node("textbox", y, { value, editable: true, tappable: true, ...fields });

function dumper() {
  const identities = new Identities();
  return (children, scope = "app") => {
    const root = rootSketch("", box(0), children);
    identities.assign({ root, scope } as any);
    return [...walk(root)].slice(1);
  };
}
const keys = (nodes) => nodes.map(({ key }) => key);

/** Ways in which apps lay out a list. `item` marks what belongs to each of its items. */
const LAYOUTS = {
  "rows in a list": (items) => [node("list", 0, { children: LAYOUTS["rows in a plain layout"](items) })],
  "rows in a plain layout": (items) =>
    items.map((item, i) =>
      node("row", i * 10, {
        item,
        children: [
          text("Invoice", i * 10),
          text(`No. ${item}`, i * 10),
          button("Delete", i * 10, { item, identifier: "delete" }),
        ],
      }),
    ),
  "flat, each button after its text": (items) =>
    items.flatMap((item, i) => [text(`No. ${item}`, i * 10), button("Delete", i * 10, { item })]),
  "flat, each button before its text": (items) =>
    items.flatMap((item, i) => [button("Delete", i * 10, { item }), text(`No. ${item}`, i * 10)]),
  "buttons with one id": (items) =>
    items.map((item, i) => button(`No. ${item}`, i * 10, { item, identifier: "title" })),
};

test.each(Object.keys(LAYOUTS))("%s: no key passes to another item as items scroll, come and go", (layout) => {
  const views = fc.array(fc.subarray([1, 2, 3, 4, 5, 6, 7, 8], { minLength: 2, maxLength: 5 }), { minLength: 2 });
  fc.assert(
    fc.property(views, (sequence) => {
      const dump = dumper();
      const owners = new Map();
      for (const items of sequence) {
        const nodes = dump([text("Invoices", -10), ...LAYOUTS[layout](items)]);
        expect(new Set(keys(nodes)).size).toBe(nodes.length);
        for (const { key, item } of nodes as any) {
          expect(owners.get(key) ?? item).toBe(item);
          owners.set(key, item);
        }
      }
    }),
    { seed: 8, numRuns: 300 },
  );
});

test.each(Object.keys(LAYOUTS))("%s: an unchanged screen keeps every key", (layout) => {
  const dump = dumper();
  const screen = () => keys(dump([...LAYOUTS[layout]([1, 2, 3]), field("", 50), field("", 60)]));
  expect(screen()).toEqual(screen());
});

test("a row that scrolls keeps its keys", () => {
  const dump = dumper();
  const third = (items) => keys(dump(LAYOUTS["rows in a list"](items)).filter(({ item }: any) => item === 3));
  expect(third([1, 2, 3])).toEqual(third([3, 4, 5]));
});

test("a switch keeps its key when its row's summary changes", () => {
  const dump = dumper();
  const row = (name, state, y) => node("row", y, { children: [text(name, y), text(state, y), node("switch", y)] });
  const screen = (state) => dump([node("list", 0, { children: [row("Wi-Fi", state, 0), row("NFC", "Off", 10)] })]);
  const switches = (state) => keys(screen(state).filter(({ role }) => role === "switch"));
  expect(switches("Off")).toEqual(switches("On"));
});

test("nameless fields keep their keys through typing and an error that appears between them", () => {
  const dump = dumper();
  const before = dump([field("", 0, { focused: true }), field("", 10)]);
  const after = dump([field("ann", 0, { focused: true }), text("Not an address", 10), field("", 20)]);
  expect(keys([after[0], after[2]])).toEqual(keys(before));
});

test("a clock keeps its key, and a button that takes another's place does not get its key", () => {
  const dump = dumper();
  const before = dump([text("Title", 0), text("11:33", 10), button("Next", 20)]);
  const after = dump([text("Title", 0), text("11:34", 10), button("Erase all", 20)]);
  expect(after.map(({ key }, i) => key === before[i].key)).toEqual([true, true, false]);
});

test("a dialog's buttons are its own, and the window behind keeps its keys", () => {
  const dump = dumper();
  const ok = (scope) => dump([button("OK", 0)], scope)[0].key;
  const [main, dialog] = [ok("main"), ok("dialog")];
  expect([dialog === main, ok("main") === main]).toEqual([false, true]);
});

test("a password stays hidden once the app shows it", () => {
  const dump = dumper();
  const secret = field("•••", 0);
  conceal(secret);
  dump([secret]);
  expect(JSON.stringify([dump([field("MARKER", 0)]), dump([field("MARKER", 0)])])).not.toContain("MARKER");
});
