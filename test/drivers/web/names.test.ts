/** Roles and names are computed in the page, for speed. Chromium's own accessibility tree says what they should be. */
import { afterAll, beforeAll, expect, test } from "vitest";
import { withCall } from "../../../native-helper/call.ts";
import { createWebDriver } from "../../../native-helper/drivers/web/index.ts";
import { walk } from "../../../src/protocol/node.ts";
import { type Site, startBrowser, startSite, type TestBrowser } from "../../support/browser.ts";
import { bookingPage, FIXTURES, PACKAGES, QUILL_PAGE } from "../../support/web.ts";

const ROLES =
  /^(button|link|checkbox|radio|switch|textbox|searchbox|combobox|listbox|slider|spinbutton|tab|menuitem|heading|image|cell|columnheader|rowheader|dialog|navigation|region|main|search|banner|contentinfo|table|tablist|progressbar)$/;
/** Where Chromium uses a word of its own for what ARIA has no word for. */
const RENAMED: Record<string, string> = { DisclosureTriangle: "button", "doc-noteref": "link", "doc-backlink": "link" };
const driver = createWebDriver({
  identify: async (pid) => ({
    id: "chromium",
    name: "Chromium",
    aliases: [],
    signer: "",
    pid,
    running: true,
    traits: ["browser"],
  }),
});
let browser: TestBrowser;
let site: Site;

beforeAll(async () => {
  [browser, site] = await Promise.all([
    startBrowser(),
    startSite({ docs: "/usr/share/doc/python3.11/html", packages: PACKAGES, fixtures: FIXTURES }),
  ]);
});
afterAll(() => Promise.all([driver.dispose(), browser.stop(), site.stop()]));

/** Icon fonts' private characters are left out of names on purpose. */
const line = (role: string, name: string) =>
  `${role} ${name
    .replace(/\p{Co}/gu, "")
    .replace(/\s+/g, " ")
    .trim()
    .slice(0, 200)}`;

function without(lines: string[], others: string[]): string[] {
  const left = new Map<string, number>();
  for (const other of others) left.set(other, (left.get(other) ?? 0) + 1);
  return lines.filter((each) => left.set(each, (left.get(each) ?? 0) - 1) && (left.get(each) as number) < 0);
}

test.each<[string, () => Promise<string> | string]>([
  ["the naming rules, one by one", () => `${site.origin}/fixtures/names.html`],
  ["Python's built-in types", () => `${site.origin}/docs/library/stdtypes.html`],
  ["Python's front page", () => `${site.origin}/docs/index.html`],
  ["Python's library index", () => `${site.origin}/docs/library/index.html`],
  ["Quill", () => site.page(QUILL_PAGE)],
  ["Ant Design", async () => site.page(await bookingPage())],
])("agrees with Chromium on %s", { timeout: 180_000 }, async (_, address) => {
  const tab = await browser.open(await address());
  await expect.poll(() => tab.evaluate("document.querySelectorAll('a, button').length")).toBeGreaterThan(0);
  const root = await withCall(120_000, async (call) => {
    const [window] = await driver.windows((await driver.locate(browser.app, call)) as any, call);
    return driver.read(window as any, { scope: "all", limit: 20_000 }, call);
  });
  const ours = [...walk(root)].filter(({ role }) => ROLES.test(role)).map((node) => line(node.role, node.name));
  const { nodes } = await tab.send("Accessibility.getFullAXTree");
  const byId = new Map<string, any>(nodes.map((node: any) => [node.nodeId, node]));
  const inControl = (node: any): boolean =>
    node && (/^(button|link|tab)$/.test(node.role?.value) || inControl(byId.get(node.parentId)));
  const theirs = (nodes as any[]).flatMap((node) => {
    const editor =
      node.role?.value === "generic" &&
      node.properties.some((each: any) => each.name === "focusable") &&
      node.properties.some((each: any) => each.name === "editable");
    const role = editor ? "textbox" : (RENAMED[node.role?.value] ?? node.role?.value);
    // A picture with no name tells an agent nothing, and one in a control is a part of that control's name.
    return !node.ignored && ROLES.test(role) && (role !== "image" || (node.name.value && !inControl(node)))
      ? [line(role, node.name?.value ?? "")]
      : [];
  });
  await tab.close();
  const [missing, extra] = [without(theirs, ours), without(ours, theirs).filter((each) => each !== "image ")];
  expect(theirs.length).toBeGreaterThan(5);
  expect({ missing, extra }).toEqual({ missing: [], extra: [] });
});
