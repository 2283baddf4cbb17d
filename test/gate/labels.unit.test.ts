import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { looksDestructive } from "../../native-helper/gate/destructive/labels.ts";

const asks = (name: string, more = {}) => looksDestructive({ key: "", role: "button", name, children: [], ...more });

test.each(["Refund", "Drop table", "Make public", "Merge pull request", "Checkout", "Save and send", "Trash"])(
  "%s asks",
  (name) => expect(asks(name)).toBe(true),
);

test.each(["Purchase history", "Remove filter", "Undo delete", "Send to Back", "Drop shadow", "Merge Cells"])(
  "%s does not ask",
  (name) => expect(asks(name)).toBe(false),
);

test.each([
  [{ icon: "lucide lucide-trash-2" }, true],
  [{ icon: "fa-paper-plane" }, true],
  [{ icon: "DeleteOutlineIcon" }, true],
  [{ children: [{ key: "i", role: "image", name: "", identifier: "user-trash-symbolic", children: [] }] }, true],
  [{ icon: "lucide-pencil" }, false],
  [{ icon: "icon-transfer", description: "transfer" }, true],
  [{ icon: "transfer-delete" }, true],
  [{ icon: "transfer-funds" }, true],
  [{ icon: "arrow", description: "Transfer" }, true],
])("a button with no words and %j asks: %s", (more, expected) => expect(asks("", more)).toBe(expected));

test.each([
  ["tuning", 4, 3],
  ["held-out", 21, 13],
])("of the %s labels, at most %i destructive ones are missed and %i harmless ones ask", (name, missed, needless) => {
  const lines = readFileSync(join(import.meta.dirname, `../fixtures/labels/${name}.tsv`), "utf8")
    .trim()
    .split("\n");
  const wrong = (kind: string) =>
    lines.filter((line) => line.startsWith(kind) && asks(line.split("\t")[2]) !== (kind === "destructive")).length;
  expect(lines.length).toBeGreaterThan(200);
  expect(wrong("destructive")).toBeLessThanOrEqual(missed);
  expect(wrong("harmless")).toBeLessThanOrEqual(needless);
});
