/** Input goes to the element that was meant, and `verified` is for the state that was asked for. */
import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

const LOG = `<script>var pressed = []; var log = (what) => { pressed.push(what); document.body.append(what); };</script>`;

test("a menu path ends in the menu that it opened, not at a namesake in the menu bar", async () => {
  const page = await web.show(`${LOG}<div role=menubar><span role=menuitem onclick="items.hidden = false">Insert</span>
      <span role=menuitem onclick="log('bar')">Table</span></div>
    <div role=menu id=items hidden><div role=menuitem onclick="log('item')">Table</div></div>`);
  expect((await page.call("click", { target: "menu:Insert > Table" })).status).toBe("verified");
  expect(await page.evaluate("pressed")).toEqual(["item"]);
});

test("a menu that is open already lends its path to nothing outside it", async () => {
  const page = await web.show(`${LOG}<div role=menubar><span role=menuitem aria-expanded=true>Insert</span>
      <span role=menuitem onclick="log('bar')">Table</span></div><button onclick="log('button')">Chart</button>
    <div role=menu><div role=menuitem onclick="log('item')">Table</div></div>`);
  expect((await page.call("click", { target: "menu:Insert > Chart" })).code).toBe("not-found");
  expect((await page.call("click", { target: "menu:Insert > Table" })).status).toBe("verified");
  expect(await page.evaluate("pressed")).toEqual(["item"]);
});

test("set takes its option from the open list, not from a table that holds the same text", async () => {
  const page = await web.show(`${LOG}<ul><li onclick="log('listitem')">Closed</ul>
    <table><tr><th>Job<th>State<tr><td>One<td onclick="log('cell')">Closed</table>
    <div id=box role=combobox aria-label=State aria-expanded=true tabindex=0>Open</div>
    <div role=listbox><div role=option onclick="log('option'); box.textContent = 'Closed'">Closed</div></div>`);
  const { status } = await page.call("set", { target: 'combobox "State"', value: "Closed" });
  expect([status, await page.evaluate("pressed")]).toEqual(["verified", ["option"]]);
});

test.each([
  ["drops", "field.value = ''", /^failed \(mismatch\)/],
  ["swaps", "field.value = 'Chile'", /^failed \(mismatch\)/],
  ["spells out", "field.value = 'Peru (PE)'", /^verified: set/],
  ["makes a tag of", "field.value = ''; field.before('Peru')", /^verified: set/],
])("a combobox that %s the suggestion", async (_, then, verdict) => {
  const page =
    await web.show(`<p style="height: 99px">Peru</p><input id=field role=combobox aria-label=Country aria-expanded=false
      oninput="this.ariaExpanded = true; items.hidden = false">
    <div id=items hidden role=listbox><div role=option
      onclick="field.ariaExpanded = false; items.hidden = true; ${then}">Peru</div></div>`);
  expect((await page.call("set", { target: "Country", value: "Peru" })).text).toMatch(verdict);
});

test("a number field that holds 0 is not empty", async () => {
  const page = await web.show(`<input id=field type=number min=0 max=9 value=0 aria-label=Count>`);
  const { status } = await page.call("type", { target: "Count", text: "" });
  expect([status, await page.evaluate("field.value")]).toEqual(["verified", ""]);
});

test("a link to another program is confirmed whatever else its address holds", async () => {
  const person = await web.deskhand.approver(() => "deny");
  const page = await web.show("<p>Here");
  const { code } = await page.call("open", { url: "no-such-program://note/a-extension:" });
  expect([code, person.seen.map(({ kind }) => kind)]).toEqual(["denied", ["file"]]);
  person.close();
});

test("the button and modifiers of a click are for the last item of a menu path", async () => {
  const page =
    await web.show(`${LOG}<div role=menubar><span role=menuitem onclick="items.hidden = false">File</span></div>
    <div role=menu id=items hidden><div role=menuitem onclick="log('left')" oncontextmenu="log('right'); return false">Recent</div></div>`);
  expect((await page.call("click", { target: "menu:File > Recent", button: "right" })).status).toBe("verified");
  expect(await page.evaluate("pressed")).toEqual(["right"]);
});

test("a file address on another computer is a bad argument", async () => {
  const page = await web.show("<p>Here");
  expect((await page.call("open", { url: "file://elsewhere/notes.txt" })).code).toBe("bad-arguments");
});

test("a ref presses no button that has been relabelled since, whoever has seen the new label", async () => {
  const page = await web.show(`${LOG}<button id=remove onclick="log(this.textContent)">Remove Alice</button>
    <button id=cart onclick="log('cart')">Cart (1)</button>`);
  const [alice, cart] = (await page.call("snapshot")).text.match(/(?<=" )e\d+(?=$)/gm)?.slice(-2) ?? [];
  await page.evaluate(`remove.textContent = "Remove Bruno"; cart.textContent = "Cart (2)"`);
  const refusal = await page.call("click", { target: alice });
  expect(refusal.text).toMatch(/^refused \(stale\).*was button "Remove Alice"/);
  expect((await page.call("click", { target: alice })).code).toBe("stale");
  await page.call("click", { target: cart });
  await page.call("click", { target: /"Remove Bruno" (e\d+)/.exec(refusal.text)?.[1] });
  expect(await page.evaluate("pressed")).toEqual(["cart", "Remove Bruno"]);
});
