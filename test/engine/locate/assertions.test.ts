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
