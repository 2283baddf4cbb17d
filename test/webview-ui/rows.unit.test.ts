import fc from "fast-check";
import { expect, test } from "vitest";
import { rowsOf } from "../../native-helper/inspector/rows.ts";
import { Timeline } from "../../native-helper/inspector/timeline.ts";
import { TIMELINE_LENGTH } from "../../src/protocol/inspector.ts";
import { walk } from "../../src/protocol/node.ts";
import { branchesOf, rowAt, search, unfolded, withAncestors } from "../../webview-ui/elements/rows.ts";

/** Each number chooses a new node's parent among the nodes so far. */
const trees = fc.array(fc.nat(), { maxLength: 60 }).map((choices) => {
  const nodes: any[] = [{ key: "0", role: "window", name: "", children: [] }];
  for (const choice of choices) {
    const parent = nodes[choice % nodes.length];
    const node = { key: String(nodes.length), role: "button", name: `N${choice % 3}`, up: parent.key, children: [] };
    parent.children.push(node);
    nodes.push(node);
  }
  return nodes;
});

test("the flat list keeps every parent, and folding hides exactly what is under a folded row", () => {
  fc.assert(
    fc.property(trees, fc.array(fc.nat(60)), (nodes, picks) => {
      const branches = branchesOf(rowsOf(nodes[0]));
      for (const { row, parent, children } of branches) {
        expect([parent?.row.key, children]).toEqual([nodes[row.key].up, nodes[row.key].children.length]);
      }
      const hidden = new Set(picks.flatMap((pick) => (nodes[pick] ? [...walk(nodes[pick])].slice(1) : [])));
      expect(unfolded(branches, new Set(picks.map(String))).map(({ row }) => row.key)).toEqual(
        [...walk(nodes[0])].filter((node) => !hidden.has(node)).map(({ key }) => key),
      );
    }),
    { seed: 1 },
  );
});

test("a search keeps the matches and the way to each", () => {
  fc.assert(
    fc.property(trees, (nodes) => {
      const kept = [...withAncestors(search(branchesOf(rowsOf(nodes[0])), " n1  BUTTON"))].map(({ row }) => row.key);
      const leading = nodes.filter((node) => [...walk(node)].some(({ name }) => name === "N1"));
      expect(kept.sort()).toEqual(leading.map(({ key }) => key).sort());
    }),
    { seed: 1 },
  );
});

test("picking takes the smallest element in view, and nothing under a dialog", () => {
  const row = (key, depth, size, more = {}) => ({
    key,
    depth,
    role: "",
    name: "",
    bounds: { x: 0, y: 0, width: size, height: size },
    ...more,
  });
  const page = [row("window", 0, 100), row("button", 1, 10), row("scrolled away", 1, 5, { offscreen: true })];
  const dialog = [row("dialog", 1, 50, { modal: true }), row("ok", 2, 20), row("footer", 1, 4)];
  expect(rowAt(page, { x: 1, y: 1 })?.key).toBe("button");
  expect(rowAt([...page, ...dialog], { x: 1, y: 1 })?.key).toBe("ok");
  expect(rowAt(page, { x: 101, y: 1 })).toBeUndefined();
});

test("the timeline drops its oldest calls and pictures", () => {
  const timeline = new Timeline();
  const after = { jpeg: "x".repeat(1024 * 1024), area: { x: 0, y: 0, width: 1, height: 1 } };
  for (let id = 1; id <= TIMELINE_LENGTH + 100; id++) {
    timeline.add({ id, session: "", verb: "click", started: 0, pictures: 0 });
    timeline.illustrate(id, { after });
  }
  expect(timeline.all()).toHaveLength(TIMELINE_LENGTH);
  expect(timeline.all().findIndex(({ pictures }) => pictures > 0)).toBe(TIMELINE_LENGTH - 32);
  expect(timeline.pictures(101)).toEqual({});
});
