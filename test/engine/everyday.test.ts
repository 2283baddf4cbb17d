import { expect, test } from "vitest";
import { useWeb } from "../web/support.ts";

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
    <p>Time: <input id=at></p>`);
  expect((await page.call("click", { target: "Run" })).status).toBe("verified");
  expect((await page.call("click", { target: "Delete" })).code).toBe("not-found");
  expect((await page.call("type", { target: "Time", text: "10:00" })).text).toMatch(/after it is:\n.*textbox/);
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
