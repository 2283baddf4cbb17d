import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

const SUGGESTING = `<input id=field role=combobox aria-label=Country aria-expanded=false><div id=list hidden role=listbox aria-label=Country></div>
  <script>var chosen = [];
  field.oninput = () => {
    field.ariaExpanded = "true";
    list.hidden = false;
    list.innerHTML = ["Guinea-Bissau", "Guinea", "Peru"].filter((name) => name.includes(field.value))
      .map((name) => "<div role=option>" + name + "</div>").join("");
  };
  list.onclick = ({ target }) => {
    chosen.push(field.value = target.textContent);
    field.ariaExpanded = "false";
    list.hidden = true;
  }</script>`;

test("set takes the option that a combobox suggests, once, and says so when there is none", async () => {
  const page = await web.show(SUGGESTING);
  const set = async (value: string) => (await page.call("set", { target: "Country", value })).text;
  expect(await set("Guinea")).toMatch(/^verified: set combobox "Country" to "Guinea"/);
  expect(await set("Guinea")).toMatch(/nothing needed sending/);
  await page.call("type", { target: "Country", text: "Peru" });
  expect(await set("Peru")).toMatch(/^verified: set/);
  expect(await set("Atlantis")).toMatch(/^unverified \(no-option\): typed/);
  expect(await page.evaluate("chosen")).toEqual(["Guinea", "Peru"]);
});

test("a name is found without its shortcut, and a label leads to its field", async () => {
  const page = await web.show(`<button onclick="this.remove()">Run (Shift+Enter)</button><button>Delete (all)</button>
    <p>Time <input id=at></p><p>Length <input> minutes</p>`);
  expect((await page.call("click", { target: "Run" })).status).toBe("verified");
  expect((await page.call("click", { target: "Delete" })).code).toBe("not-found");
  expect((await page.call("type", { target: "Time", text: "10:00" })).status).toBe("verified");
  expect(await page.evaluate("at.value")).toBe("10:00");
  expect((await page.call("type", { target: "Length", text: "30" })).text).toMatch(/after it is:\n.*textbox/);
});

test("a menu path tells what its item did, and not that the menu it opened has closed", async () => {
  const page = await web.show(`<div role=menubar><div role=menuitem onclick="items.hidden = false">File</div></div>
    <div role=menu id=items hidden><div role=menuitem onclick="items.hidden = true; items.after('Kept')">Keep</div></div>`);
  expect((await page.call("click", { target: "menu:File > Keep" })).text).toMatch(/^verified: .*\n\+ text "Kept"$/);
});

test("a new order says what has moved", async () => {
  const page = await web.show(`<ul id=list><li>Ann<li>Bob<li>Cy</ul>
    <button onclick="list.prepend(list.lastElementChild)">Rotate</button>`);
  expect((await page.call("click", { target: "Rotate" })).text).toMatch(
    /reordered: \w+ "Cy" now comes before \w+ "Ann"/,
  );
});

test("a name typed with plain quotes finds typographic ones, also out of view", async () => {
  const page = await web.show(`<p style="height: 4000px">Top</p><button onclick="this.remove()">Don’t Save</button>`);
  expect((await page.call("click", { target: "Don't Save" })).status).toBe("verified");
});

test("a row that reaches past the edge is told once", async () => {
  const page = await web.show(`<table style="width: 4000px"><tr><th>Name<th>Town<tr><td>Ann<td>Oslo</table>`);
  expect((await page.call("snapshot")).text.match(/Oslo/g)).toHaveLength(1);
});

test("a nameless field goes by the text with a colon before it, and not by one after it", async () => {
  const page = await web.show(`<p>Date: <input id=day> Time: <input id=at> km <input id=far></p>`);
  expect((await page.call("type", { target: "Time", text: "10:00" })).status).toBe("verified");
  expect((await page.call("type", { target: "km", text: "3" })).status).toBe("refused");
  expect(await page.evaluate("[day.value, at.value, far.value]")).toEqual(["", "10:00", ""]);
});

test("a menu path leads through an item that has no role", async () => {
  const page = await web.show(`<div role=menubar><span role=menuitem onclick="items.hidden = false">File</span></div>
    <ul id=items role=menu hidden><li role=presentation onclick="kinds.hidden = false">New<li role=menuitem>Open</ul>
    <ul id=kinds role=menu hidden><li role=menuitem onclick="document.title = 'Made'">Note</ul>`);
  expect((await page.call("click", { target: "menu:File > New > Note" })).status).toBe("verified");
  expect(await page.evaluate("document.title")).toBe("Made");
});

test("a file is chosen through a button that says it is not pressed", async () => {
  const person = await web.deskhand.approver(() => "once");
  const page = await web.show(`<button aria-pressed=false onclick="file.click()">Upload</button>
    <input id=file type=file hidden onchange="document.title = this.files[0].name">`);
  expect((await page.call("set", { target: "Upload", value: import.meta.filename })).status).toBe("verified");
  expect(await page.evaluate("document.title")).toBe("set.test.ts");
  person.close();
});

test("a menu path goes on through a menu that an earlier miss left open", async () => {
  const page = await web.show(`<div role=menubar><div role=menuitem aria-expanded=false
      onclick="this.ariaExpanded = !(items.hidden = !items.hidden)">File</div></div>
    <div role=menu id=items hidden><div role=menuitem onclick="document.title = 'Kept'">Keep</div></div>`);
  expect((await page.call("click", { target: "menu:File > Kep" })).code).toBe("not-found");
  expect((await page.call("click", { target: "menu:File > Keep" })).status).toBe("verified");
  expect(await page.evaluate("document.title")).toBe("Kept");
});
