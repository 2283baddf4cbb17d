import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();
const paragraph = (name: string) => `<p>${name} starts here. ${"More words follow. ".repeat(15)}${name} ends here.</p>`;
const links = (...names: string[]) => `<ul>${names.map((name) => `<li><a href=#${name}>${name}</a> |`).join("")}</ul>`;
const ARTICLE = `<title>Article</title><style>li { display: inline }</style><nav>${links("Home", "News", "Shop")}</nav>
  <main>${["First", "Second", "Third", "Fourth"].map(paragraph).join("")}<div role=alert>${paragraph("Warning")}</div>
  <div style="height: 900px"></div><p>Far below</p><label>Email <input></label><button>Subscribe</button></main>
  <footer><a href=#legal>Legal</a><button>Cookies</button></footer>`;

test("a long page arrives with its controls, its alerts and the start of its prose, and a snapshot has the rest", async () => {
  const page = await web.show("<title>Start</title>");
  const { text } = await page.call("open", { url: web.site.page(ARTICLE) });
  expect(text).toMatch(/^ {2}link "Home" e\d+, link "News" e\d+, link "Shop" e\d+$/m);
  for (const shown of ["First ends", "Fourth starts", "Warning ends", 'textbox "Email"', "Subscribe", "(shortened"])
    expect(text).toContain(shown);
  for (const cut of ["Fourth ends", "Far below", "Legal", "Cookies", '"|"']) expect(text).not.toContain(cut);
  const whole = (await page.call("snapshot")).text;
  for (const shown of ["Fourth ends", "Far below", "Legal", "Cookies"]) expect(whole).toContain(shown);
  await verified(page, [["click", { target: /link "Shop" (e\d+)/.exec(text)?.[1] }]]);
  expect(await page.evaluate("location.hash")).toBe("#Shop");
});

test("so does one that a link leads to", async () => {
  const page = await web.show(`<title>Start</title><a href="${web.site.page(ARTICLE)}">Read</a>`);
  const { text } = await page.call("click", { target: "Read" });
  expect(text).toMatch(/First ends[\s\S]*Fourth starts[\s\S]*Warning ends[\s\S]*\(shortened/);
  expect(text).not.toMatch(/Fourth ends|- document/);
});

test("a short page arrives whole, and so does text that an action reveals", async () => {
  const page = await web.show("<title>Start</title>");
  const more = ["A", "B", "C", "D"].map(paragraph).join("");
  const url = web.site.page(`${paragraph("First")}${paragraph("Second")}
    <button onclick="more.hidden = false">Show</button><article id=more hidden>${more}</article>`);
  const { text } = await page.call("open", { url });
  expect(text).toContain("Second ends");
  expect(text).not.toContain("shortened");
  await verified(page, [["click", { target: "Show" }, /D ends here/]]);
});

test("punctuation is left out only beside a link, and an icon only where it repeats its button's name", async () => {
  const page = await web.show(`<p><a href=#a>A</a>, <a href=#b>B</a></p><h2>Display</h2><p>.</p>
    <button><img alt=Close width=9 height=9></button><button aria-label=Send><img alt=Offline width=9 height=9></button>`);
  const { text } = await page.call("snapshot");
  expect(text).not.toMatch(/text ","|image "Close"/);
  expect(text).toContain(`text "."`);
});

test("a form at the end of a very long page arrives too", async () => {
  const page = await web.show("<title>Start</title>");
  const prose = Array.from({ length: 2000 }, (_, n) => `<p><a href=#${n}>Part ${n}</a> of many</p>`).join("");
  const { text } = await page.call("open", { url: web.site.page(`${prose}<label>Email <input></label>`) });
  expect(text).toContain('textbox "Email"');
  expect(text).not.toContain("Part 100");
});
