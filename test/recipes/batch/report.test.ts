import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();
const batch = async (...steps: object[]) =>
  (await web.deskhand.call("batch", { app: web.browser.app, steps, timeout: 50_000 })).text;
const open = (html: string, origin?: string) => ({ verb: "open", url: web.site.page(html, origin) });
const click = (target: string) => ({ verb: "click", target });
const adding = (html: string) => `<button onclick="this.insertAdjacentHTML('afterend', '${html}')">Add</button>`;

test("keeps the snapshot of an open that is not last, and its word that there is more", async () => {
  const text = await batch(
    open(`<h1>Stock</h1>${adding("Added")}${"<p>A long line of stock".repeat(900)}`),
    click("Add"),
  );
  expect(text).toMatch(/^verified.*heading "Stock".*^\+ text "Added"/ms);
  expect(text).toContain("a snapshot has the whole texts and what is out of view");
});

test("leaves out the snapshot of a page that a later step has left, or shows again", async () => {
  const left = await batch(open(`<h1>Hall</h1><a href="${web.site.page("<h1>Garden</h1>")}">Out</a>`), click("Out"));
  expect(left).toContain('heading "Garden"');
  expect(left).not.toContain('  heading "Hall"');
  expect((await batch(open("<h1>Hall</h1>"), { verb: "snapshot" })).match(/heading "Hall"/g)).toHaveLength(1);
});

test("a click that leads to another page shows all of it that is in view", async () => {
  const links = Array.from({ length: 70 }, (_, n) => `<li style=float:left><a href="#${n}">Part ${n}</a>`).join("");
  const text = await batch(open(`<a href="${web.site.page(`<ul>${links}</ul>`)}">Contents</a>`), click("Contents"));
  expect(text.match(/link "Part \d+" e\d+/g)).toHaveLength(70);
  expect(text).not.toMatch(/listitem|more changed/);
});

test("says when what appeared goes on out of view", async () => {
  const results = (count: number) => adding(`<ul>${"<li style=height:90px>Result".repeat(count)}</ul>`);
  expect(await batch(open(results(60)), click("Add"))).toContain("more is out of view");
  expect(await batch(open(results(2)), click("Add"))).not.toContain("out of view");
});

test("says which tab a diff is of, when another's page is shown", async () => {
  const text = await batch(
    open(`<title>Cart</title>${adding("Added")}`),
    click("Add"),
    open("<h1>Bank</h1>", web.site.other),
  );
  expect(text).toMatch(/heading "Bank".*^in tab "Cart" id t\w+ .*:\n\+ text "Added"/ms);
});

test("a refusal does not list the page again after an open has shown it", async () => {
  const text = await batch(open("<h1>Hall</h1><button>Enter</button>"), click("Enter now"));
  expect(text).toMatch(/refused \(not-found\)[\s\S]*button "Enter" e/);
  expect(text.match(/heading "Hall"/g)).toHaveLength(1);
});

test("the last step shows its proof, also where that only undid an earlier change", async () => {
  const page = open(`<button onclick="box.showModal()">Rename</button>
    <dialog id=box aria-label=Name><button onclick="box.close()">Keep</button></dialog>`);
  const text = await batch(page, click("Rename"), { ...click("Keep"), expect: { target: "dialog", absent: true } });
  expect(text).toMatch(/^3\. verified: clicked button "Keep"\n {2}expect holds.*\n {2}- dialog "Name"/m);
});

test("a brief batch gives only verdicts and the last proof, unless a step does not hold", async () => {
  const brief = async (...steps: object[]) =>
    (await web.deskhand.call("batch", { app: web.browser.app, steps, brief: true, timeout: 50_000 })).text;
  const page = `<h1>Stock</h1><input aria-label=Item>${adding("Added")}`;
  const fill = { verb: "type", target: "Item", text: "Tea" };
  const held = await brief(open(page), fill, click("Add"));
  expect(held).toMatch(/^verified.*^ {2}\+ text "Added"/ms);
  expect(held).not.toMatch(/heading "Stock"|"Tea"/);
  expect(await brief(open(page), fill, click("Remove"))).toMatch(/^failed.*heading "Stock".*= "Tea"/ms);
});

test("a row that the last step adds to a list of an earlier step is shown once", async () => {
  const page = open(`<button onclick="window.list ??= document.body.appendChild(document.createElement('ul'));
    list.appendChild(document.createElement('li')).innerHTML = '<input type=checkbox> Task ' + list.children.length">Add</button>`);
  const text = await batch(page, click("Add"), click("Add"));
  expect(text).toMatch(/^verified/);
  expect(text.match(/checkbox "Task 2"/g)).toHaveLength(1);
});
