import { beforeAll, expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const frame = (html: string, attributes = "") =>
  `<iframe ${attributes} src="${web.site.page(html, web.site.other)}"></iframe>`;

beforeAll(() => web.deskhand.configure({ ...OPEN, allowOrigins: [web.site.origin] }));

test("absence is not claimed of a frame that may not be read, whatever the frame holds", async () => {
  const page = await web.show(`<main><p>Cart</p></main><div style="height: 3000px"></div>${frame("<p>Declined</p>")}`);
  const [held, lacked] = [
    await page.call("check", { target: "Declined", absent: true }),
    await page.call("check", { target: "Accepted", count: 0 }),
  ];
  expect([held.status, lacked.status]).toEqual(["refused", "refused"]);
  expect(held.text.split("\n").slice(1)).toEqual(lacked.text.split("\n").slice(1));
  expect(held.text).toMatch(/iframe .* e\d+ \(not approved\)/);
  expect((await page.call("check", { target: 'main > "Declined"', absent: true })).text).toMatch(
    /^ok.*\nnothing matches$/,
  );
  expect((await page.call("check", { target: "Declined" })).text).toMatch(/^failed[\s\S]*leaving out iframe/);
});

test("what is seen to go is absent, beside such a frame too", async () => {
  const page = await web.show(
    `<button id=wait>Saving</button><button onclick="setTimeout(() => wait.remove(), 50)">End</button>${frame("Ad")}`,
  );
  const ref = /"Saving" (e\d+)/.exec((await page.call("snapshot")).text)?.[1];
  expect((await page.call("click", { target: "End", expect: { target: "Saving", absent: true } })).text).toMatch(
    /^verified[\s\S]*expect holds/,
  );
  expect((await page.call("check", { target: ref, absent: true })).status).toBe("ok");
});

test("a frame of one pixel stands in the way of no check", async () => {
  const page = await web.show(`<p>Cart</p>${frame("Tracker", 'style="width: 1px; height: 1px; border: 0"')}`);
  expect((await page.call("check", { target: "Declined", absent: true })).status).toBe("ok");
});

test("a click, a script and opening weigh expect in the same words", async () => {
  const person = await web.deskhand.approver(() => "session");
  const html = `<p id=note>Old</p><button onclick="note.textContent = Math.random()">Go</button>`;
  const page = await web.show(html);
  const missing = { expect: { target: "Never", timeout: 50 } };
  const script = (source: string, rest: object) => page.call("script", { language: "javascript", source, ...rest });
  const replies = [
    await page.call("click", { target: "Go", ...missing }),
    await script("1", missing),
    await page.call("open", { url: web.site.page(html), ...missing }),
  ];
  for (const { text } of replies) {
    expect(text).toMatch(/^failed \(expect-not-met\): .*, but it does not hold that "Never" is there: nothing matches/);
    expect(text).toContain("Look before repeating");
  }
  expect((await script("1", { expect: { target: "Old" } })).text).toMatch(/^ok[\s\S]*proves nothing/);
  expect((await script("note.textContent = 'New'", { expect: { target: "New" } })).status).toBe("verified");
  person.close();
});

test("words inside a longer text are not absent", async () => {
  const page =
    await web.show(`<p>See <a href=#>the log</a> for more</p><p>Item 60 is ready</p><button>Add person</button>
    <div style="height: 3000px"></div><pre>$ npm test\n12 passed, 3 tests FAILED today\ndone</pre>${"<br>".repeat(70)}`);
  const absent = async (target: string) => (await page.call("check", { target, absent: true })).text;
  expect(await absent("3 tests FAILED")).toMatch(/^failed[\s\S]*the words are in text e\d+: .*12 passed/);
  for (const target of ['text "npm test"', "is ready", "see the log"]) expect(await absent(target)).toMatch(/^failed/);
  for (const target of ["Item 6", "Add", 'button "done"']) expect(await absent(target)).toMatch(/^ok/);
});

test("a count takes in every match, or is refused", async () => {
  const links = (count: number) => web.show("<a href=#>x</a> ".repeat(count).replace(/(<a.*?> ){50}/g, "<p>$&</p>"));
  const page = await links(6000);
  expect((await page.call("check", { target: "link", count: 5000 })).text).toMatch(/^failed[\s\S]*6000 matches/);
  expect((await page.call("check", { target: "link", count: 6000 })).status).toBe("ok");
  expect((await (await links(20_050)).call("check", { target: "link", count: 20_000 })).text).toMatch(
    /^refused[\s\S]*too large/,
  );
}, 120_000);

test("what lies past the depth limit is not absent", async () => {
  const page = await web.show(`${"<div>".repeat(230)}<button>Deep</button>`);
  expect((await page.call("check", { target: "Deep", absent: true })).text).toMatch(/^refused[\s\S]*too deep/);
  expect((await page.call("check", { target: "button", absent: true })).status).toBe("refused");
  expect((await page.call("check", { target: "Shallow", absent: true })).status).toBe("ok");
});

test("a row that is not built is not absent, and a dialog is no row", async () => {
  const page = await web.show(
    `<div role=grid aria-rowcount=2001><div role=row aria-rowindex=40><span role=gridcell>Item 40</span></div></div>`,
  );
  expect((await page.call("check", { target: "Item 7", absent: true })).text).toMatch(/^refused[\s\S]*unbuilt items/);
  expect((await page.call("check", { target: "row", count: 1 })).status).toBe("refused");
  expect((await page.call("check", { target: "dialog", absent: true })).status).toBe("ok");
});

test("a menu item that reports no tick is not taken for one that is not ticked", async () => {
  const page = await web.show("<div role=menu><p role=menuitem>Wrap</p></div>");
  const { text } = await page.call("check", { target: "Wrap", state: "checked", absent: true });
  expect(text).toMatch(/^refused[\s\S]*its tick/);
});
