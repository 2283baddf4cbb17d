import { expect, test } from "vitest";
import { OPEN } from "../../support/agent.ts";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb({ config: { ...OPEN, confirmDestructive: true } });

const CHIP = "display: inline-block; background: #ddd; padding: 2px 8px";

test("a chip's cross needs no card, and a row's cross, a bin and a cross that says more still do", async () => {
  const cross = (label: string, sign = "×") =>
    `<button aria-label="${label}" onclick="parentElement.remove()">${sign}</button>`;
  const page = await web.show(`<span style="${CHIP}">Apple ${cross("Remove Apple")}</span>
    <span style="${CHIP}">Pear <i class=delete-icon style="cursor: pointer" onclick="parentElement.remove()">×</i></span>
    <span style="${CHIP}">Fig <button aria-hidden=true tabindex=-1 onclick="parentElement.remove()">×</button></span>
    <span style="${CHIP}">Plan ${cross("Remove Plan", "<i class=trash>▯</i>")}</span>
    <span style="${CHIP}">Ann ${cross("Delete account")}</span>
    <div style="background: #ddd">Invoice ${cross("Remove Invoice")}</div>`);
  const user = await web.deskhand.approver(() => "deny");
  await verified(page, [
    ["click", { target: "Remove Apple" }],
    ["click", { target: "remove Pear" }],
    ["click", { target: "remove Fig" }],
  ]);
  expect(user.seen).toEqual([]);
  for (const target of ["Remove Plan", "Delete account", "Remove Invoice"])
    expect((await page.call("click", { target })).status, target).toBe("refused");
  expect(user.seen).toHaveLength(3);
  expect(await page.evaluate("document.body.innerText.match(/\\w+/g).join()")).toBe("Plan,Ann,Invoice");
  user.close();
});

const ICON = "<svg width=12 height=12></svg>";

test.each([
  [
    "a narrow list's row",
    `<div style="width: 200px; height: 300px"><div style="border-radius: 4px">Plans for the spring trip
    <button id=it aria-label=Remove>${ICON}</button></div></div>`,
  ],
  ["an icon called delete", `<span style="${CHIP}">Report <button id=it aria-label=Delete>${ICON}</button></span>`],
  [
    "a small worded button",
    `<span style="${CHIP}">Report <a id=it role=button style="font-size: 9px">Delete</a></span>`,
  ],
  ["another verb", `<span style="${CHIP}">Key <button id=it aria-label=Revoke class=close>×</button></span>`],
  [
    "a class with an x",
    `<span style="${CHIP}">Draft <button id=it aria-label=Send class=space-x-1>${ICON}</button></span>`,
  ],
  ["a title that says more", `<span style="${CHIP}">Ann <button id=it title="Delete for good">×</button></span>`],
])("%s does not pass for a chip's cross", async (_, html) => {
  const page = await web.show(`${html}<script>it.onclick = () => it.remove()</script>`);
  const user = await web.deskhand.approver(() => "deny");
  const { code } = await page.call("click", { target: "css:#it" });
  user.close();
  expect(code).toBe("denied");
});

test("a list of several choices is closed after one, and a choice that is made already stays", async () => {
  const page =
    await web.show(`<main id=rest><div role=combobox id=box aria-label=Names aria-expanded=false tabindex=0>Ann</div></main>
    <ul role=listbox id=list aria-multiselectable=true hidden><li role=option aria-selected=true>Ann<li role=option>Bob</ul><script>
    const show = (open) => { list.hidden = !open; rest.ariaHidden = box.ariaExpanded = open };
    box.onclick = () => show(true);
    onkeydown = ({ key }) => key === "Escape" && show(false);
    list.onclick = ({ target }) => {
      target.ariaSelected = target.ariaSelected !== "true";
      box.textContent = [...list.querySelectorAll("[aria-selected=true]")].map((each) => each.innerText).join(", ");
    }</script>`);
  await verified(page, [
    ["set", { target: "Names", value: "Bob" }],
    ["set", { target: "Names", value: "Ann" }, /already has that value/],
  ]);
  expect(await page.evaluate("[box.textContent, list.hidden]")).toEqual(["Ann, Bob", true]);
});

test("a widget that stands in for a hidden field goes by that field's label and choice", async () => {
  const page = await web.show(`<label for=town>Town</label><select id=town hidden><option>Oslo<option>Rome</select>
    <div><div role=combobox id=box aria-expanded=false onclick="list.hidden = false">Oslo ▾</div></div>
    <ul role=listbox id=list hidden onclick="town.value = event.target.innerText; box.innerText = town.value + ' ▾'; this.hidden = true">
    <li role=option>Oslo<li role=option>Rome</ul>
    <label for=note>Note</label><textarea id=note hidden></textarea><div><div contenteditable oninput="note.value = this.innerText"></div></div>`);
  await verified(page, [
    ["set", { target: "Town", value: "Rome" }],
    ["type", { target: "Note", text: "Hello" }],
  ]);
  expect(await page.evaluate("[town.value, note.value]")).toEqual(["Rome", "Hello"]);
});

test("a control goes by the label that shows, also where its name says more or it lies in a shadow root", async () => {
  const page =
    await web.show(`<span id=caption>Pet</span><button id=pet aria-labelledby="pet caption" aria-expanded=false
    onclick="list.hidden = false">None</button>
    <div id=list hidden onclick="pet.innerText = event.target.innerText; this.hidden = true"><button>Cat</button><button>Dog</button></div>
    <label>Mail <input id=mail aria-label="Your address"></label>
    <label><span id=host><template shadowrootmode=open><input type=checkbox></template></span>Agree</label>`);
  await verified(page, [
    ["set", { target: "Pet", value: "Dog" }],
    ["type", { target: "Mail", text: "ann@example.com" }],
    ["set", { target: "Agree", value: true }],
  ]);
  expect(await page.evaluate("[pet.innerText, mail.value, host.shadowRoot.firstChild.checked]")).toEqual([
    "Dog",
    "ann@example.com",
    true,
  ]);
});

/** A combobox that shows nothing of a choice but its text. `markup` makes an option of a town and the typed text. */
function towns(markup: string, takes = true): string {
  return `<input role=combobox id=field aria-label=Town aria-expanded=false><div role=listbox id=list></div><script>
    var chosen;
    const show = (towns, typed) => {
      list.innerHTML = towns.map((town) => "<div role=option style='display: flex' title='" + town + "'>" + ${markup} + "</div>").join("");
      field.ariaExpanded = towns.length > 0;
    };
    field.oninput = () => show(["Rome", "York Beach"].filter((town) => town.startsWith(field.value)), field.value);
    onclick = ({ target }) => { if (${takes}) field.value = chosen = target.closest("[title]").title; show([]) }</script>`;
}

test("a suggestion is proved by the page's completing the text, and is found by its title", async () => {
  const page = await web.show(towns(`"<b>" + town + "</b><i>Europe</i>"`));
  await verified(page, [["set", { target: "Town", value: "Rome" }]]);
  expect(await page.evaluate("chosen")).toBe("Rome");
  const deaf = await web.show(towns("town", false));
  expect((await deaf.call("set", { target: "Town", value: "Rome" })).status).toBe("failed");
});

test("the typed text that an option sets apart is not its title", async () => {
  const page = await web.show(towns(`"<b>" + typed + "</b><span>" + town.slice(typed.length) + "</span>"`));
  expect((await page.call("set", { target: "Town", value: "York" })).code).toBe("no-option");
  expect(await page.evaluate("chosen")).toBeUndefined();
});

test("a field that shows its choice in other words has not failed", async () => {
  const page =
    await web.show(`<div role=combobox id=box aria-label=Country aria-expanded=false onclick="list.hidden = false">NO</div>
    <ul role=listbox id=list hidden onclick="box.innerText = event.target.id; this.hidden = true"><li role=option id=IT>Italy</ul>`);
  expect((await page.call("set", { target: "Country", value: "Italy" })).text).toMatch(/^unverified[\s\S]*= "IT"/);
});

test("a date goes into a field with a calendar, or into one spin button for each part", async () => {
  const page = await web.show(`<input role=combobox aria-haspopup=dialog aria-expanded=false aria-label=Due id=due>
    <span id=caption>Birth</span><div role=group aria-labelledby=caption id=birth>${["Month", "Day", "Year"]
      .map((part) => `<input type=number aria-label=${part}>`)
      .join("")}</div>`);
  await verified(page, [
    ["set", { target: "Due", value: "2027-03-14" }],
    ["set", { target: "Birth", value: "1990-12-05" }],
  ]);
  expect((await page.call("set", { target: "Birth", value: "1990-02-30" })).code).toBe("bad-arguments");
  expect(await page.evaluate("[due, ...birth.children].map(({ value }) => value).join()")).toBe("2027-03-14,12,5,1990");
});

test("a radio group is meant rather than its caption", async () => {
  const page = await web.show(`<p id=caption>Score</p><div role=radiogroup aria-labelledby=caption>
    <input type=radio name=score aria-label="1 1"><input type=radio name=score aria-label="2 2" id=two></div>`);
  await verified(page, [["set", { target: "Score", value: "2" }]]);
  expect(await page.evaluate("two.checked")).toBe(true);
});

test("a tree's item is ticked in its own box", async () => {
  const page = await web.show(`<div role=tree><div role=treeitem aria-checked=false id=item>
    <input type=checkbox onchange="item.ariaChecked = checked">Guide</div></div>`);
  await verified(page, [["set", { target: 'treeitem "Guide"', value: true }]]);
  expect(await page.evaluate("item.ariaChecked")).toBe("true");
});

test("a choice that waits in a dialog, or that goes when its list is closed, is not verified", async () => {
  const page = await web.show(`<button aria-haspopup=true aria-expanded=false onclick="box.show()">Size</button>
    <dialog id=box><label><input type=radio>Large</label><button>OK</button></dialog>
    <div role=combobox id=days aria-label=Days aria-expanded=false onclick="list.hidden = false; ariaExpanded = true">None</div>
    <ul role=menu id=list hidden><li role=menuitemcheckbox aria-checked=false onclick="ariaChecked = true">Monday</ul>
    <script>onkeydown = () => { list.hidden = true; days.ariaExpanded = list.firstChild.ariaChecked = false }</script>`);
  expect((await page.call("set", { target: "Days", value: "Monday" })).status).toMatch(/^(unverified|failed)$/);
  expect((await page.call("set", { target: "Size", value: "Large" })).text).toMatch(/^unverified.*yet to be confirmed/);
  expect(await page.evaluate("box.open")).toBe(true);
});

test("a box with no role around a hidden select, and a box around a clipped input, are worked as lists", async () => {
  const items = (then: string) =>
    `<div hidden onclick="${then}; this.hidden = true; event.stopPropagation()"><p>Chad<p>Peru</div>`;
  const box = `<div style="cursor: pointer; width: 200px" onclick="lastElementChild.hidden = false">`;
  const page =
    await web.show(`<label>Country</label>${box}<select id=country hidden><option>Chad<option>Peru</select><input>
    ${items("country.value = event.target.innerText")}</div>
    <label for=born>Born in</label>${box}<div style="width: 1px; height: 1px; overflow: hidden">
    <input id=born readonly aria-haspopup=listbox></div>Choose${items("born.value = event.target.innerText")}</div>`);
  await verified(page, [
    ["set", { target: "Country", value: "Peru" }],
    ["set", { target: "Born in", value: "Peru" }],
  ]);
  expect(await page.evaluate("[country.value, born.value]")).toEqual(["Peru", "Peru"]);
});

test("a spin button that builds its number from keys gets them", async () => {
  const page = await web.show(`<input role=spinbutton aria-label=Budget onkeypress="typed += event.key">
    <span role=spinbutton contenteditable aria-label=Month id=month>MM</span><script>var typed = "", selectedAll = false;
    month.onkeydown = (event) => {
      event.preventDefault();
      if (event.ctrlKey || event.metaKey) selectedAll = true;
      else month.textContent = month.textContent.replace("MM", "") + event.key;
    }</script>`);
  await verified(page, [
    ["set", { target: "Budget", value: 1200 }],
    ["set", { target: "Month", value: 11 }],
  ]);
  expect(await page.evaluate("[typed, month.textContent, selectedAll]")).toEqual(["1200", "11", false]);
});

test("an editor in a frame goes by its text area's label, and a control is pressed through its custom element", async () => {
  const page = await web.show(`<label for=body>Body</label><textarea id=body hidden></textarea>
    <div><iframe id=frame srcdoc="<body contenteditable>"></iframe></div>
    <span style="display: inline-block" onclick="this.after('Chosen')"><template shadowrootmode=open>
    <button style="pointer-events: none">Delivery</button></template></span>
    <button role=switch aria-checked=false onclick="ariaChecked = true">Notify me</button>`);
  await verified(page, [
    ["type", { target: "Body", text: "Hello" }],
    ["click", { target: "Delivery" }, /Chosen/],
    ["set", { target: "Notify me", value: true }],
  ]);
  expect(await page.evaluate("frame.contentDocument.body.innerText")).toBe("Hello");
});

test("a label that is tied to nothing, or to a custom element, names its control", async () => {
  const page = await web.show(`<div><label>Name</label><div><input id=person placeholder="Please enter"></div></div>
    <div><label>Live</label><div><div role=switch id=live aria-checked=false onclick="ariaChecked = true" style="width: 30px; height: 20px"></div></div></div>
    <label for=note>Summary</label><note-editor id=note contenteditable role=textbox style="display: block"></note-editor>
    <label>Code <select id=code><option>Chad (+235)<option>Norway (+47)</select></label>
    <script>customElements.define("note-editor", class extends HTMLElement { static formAssociated = true })</script>`);
  await verified(page, [
    ["type", { target: "Name", text: "Ann" }],
    ["set", { target: "Live", value: true }],
    ["type", { target: "Summary", text: "Hello" }],
    ["set", { target: "Code", value: "Norway" }],
  ]);
  expect(await page.evaluate("[person.value, live.ariaChecked, note.innerText, code.value].join()")).toBe(
    "Ann,true,Hello,Norway (+47)",
  );
});

test("a text that turns into a field as it takes the focus has answered a click", async () => {
  const page = await web.show(
    `<div tabindex=0 onfocus="innerHTML = '<input value=Untitled>'; firstChild.focus()">Untitled</div>`,
  );
  await verified(page, [["click", { target: "Untitled" }, /\+ textbox/]]);
});

test("a box around a hidden select is no second combobox inside the first", async () => {
  const page = await web.show(`<div role=combobox aria-expanded=false aria-label=Pets><div style="cursor: text">
    <select hidden><option>Cat</select><input type=search></div></div>`);
  expect((await page.call("snapshot")).text.match(/combobox/g)).toHaveLength(1);
});

test("a field that goes on showing an option does not prove another with the same title", async () => {
  const page = await web.show(`<div role=combobox aria-label=Plan aria-haspopup=listbox aria-expanded=false tabindex=0
    id=plan onclick="list.hidden = false; this.ariaExpanded = true">Pro</div>
    <ul role=listbox id=list hidden onclick="this.hidden = true; plan.ariaExpanded = false">
    <li role=option>Pro<li role=option>Pro (annual)</ul>`);
  expect((await page.call("set", { target: "Plan", value: "Pro (annual)" })).status).toMatch(/^(unverified|failed)$/);
});

test.each([false, true])("a path expands a tree's branch and does not choose it (open already: %s)", async (open) => {
  const page = await web.show(`<script>var chosen = []</script>
    <div id=field role=combobox aria-label=Office aria-haspopup=tree aria-expanded=false tabindex=0
      onclick="this.ariaExpanded = true; tree.hidden = false">Select</div>
    <div id=tree role=tree hidden onclick="chosen.push(field.textContent = event.target.textContent.trim());
      field.ariaExpanded = false; this.hidden = true">
      <div role=treeitem tabindex=0 aria-expanded=${open}><i class=arrow style="padding: 0 9px; cursor: pointer"
        onclick="event.stopPropagation(); parentNode.ariaExpanded = oslo.hidden; oslo.hidden = !oslo.hidden"></i>Europe</div>
      <div id=oslo role=treeitem ${open ? "" : "hidden"}>Oslo</div></div>`);
  await verified(page, [["set", { target: "Office", value: "Europe > Oslo" }]]);
  expect(await page.evaluate("chosen")).toEqual(["Oslo"]);
});

test("stars that all have the same name are a rating", async () => {
  const page = await web.show(`<form id=form><div role=radiogroup aria-label=Score>
    ${[1, 2, 3, 4, 5].map((n) => `<input type=radio name=score value=${n} aria-label=Star>`).join("")}</div></form>`);
  await verified(page, [["set", { target: "Score", value: 4 }]]);
  expect(await page.evaluate("form.score.value")).toBe("4");
});

test("stars of the same name that are listed from the highest down take the number that shows", async () => {
  const page = await web.show(`<form id=form>
    <div role=radiogroup aria-label=Score style="display: inline-flex; flex-direction: row-reverse">
    ${[5, 4, 3, 2, 1].map((n) => `<input type=radio name=score value=${n} aria-label=Star>`).join("")}</div></form>`);
  await verified(page, [["set", { target: "Score", value: 4 }]]);
  expect(await page.evaluate("form.score.value")).toBe("4");
});
