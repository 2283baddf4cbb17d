/** Widgets that a page builds with no role. */
import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();

test("a control that opens as the pointer comes is verified, and what took its place is not pressed", async () => {
  const control = (name: string, attribute: string) => `<div ${attribute} style="width: 99px"
    onmouseenter="firstChild.hidden = true; lastChild.hidden = false"><button style="width: 99px">${name}</button><button
    hidden style="width: 99px" onclick="pressed++">Streets</button></div>`;
  const page = await web.show(
    `${control("Layers", "aria-haspopup=true")}${control("Reply", "")}<script>var pressed = 0</script>`,
  );
  await verified(page, [["click", { target: "Layers" }, /opened as the pointer came[\s\S]*\+ button "Streets"/]]);
  expect((await page.call("click", { target: "Reply" })).text).toMatch(/^failed \(stale\)[\s\S]*press was stopped/);
  expect(await page.evaluate("pressed")).toBe(0);
});

function slider(shows: string): string {
  return `<p><label for=amount>Budget</label> <input id=amount readonly value="$100"></p>
    <div style="position: relative; width: 300px; height: 10px"><span id=handle tabindex=0
    style="position: absolute; left: 20%; width: 16px; height: 16px"></span></div><p>500</p><script>var value = 100;
    handle.onkeydown = ({ key }) => {
      value = Math.max(0, Math.min(500, value + ({ ArrowLeft: -50, ArrowRight: 50 }[key] ?? 0)));
      handle.style.left = value / 5 + "%";
      ${shows}
    }</script>`;
}

test("a slider's value is the number that moves with its handle", async () => {
  const page = await web.show(slider(`amount.value = "$" + value`));
  await verified(page, [
    ["set", { target: "Budget", value: 500 }],
    ["set", { target: "Budget", value: 150 }],
  ]);
  expect(await page.evaluate("value")).toBe(150);
});

test("a slider that shows no number is not verified by one that stands near it", async () => {
  const page = await web.show(slider(""));
  expect((await page.call("set", { target: "slider", value: 500 })).code).toBe("unreadable");
  expect(await page.evaluate("value")).toBe(100);
});

test("an empty drop zone goes by the words beside it, and an empty spacer is left out", async () => {
  const box = `style="height: 60px"`;
  const page = await web.show(`<h2>Open</h2><div class=lane ${box}><p draggable=true id=card>Fix it</p></div>
    <h2>Busy</h2><div class=lane ${box}></div><h2>Done</h2><div id=done ${box}></div><h2>Notes</h2><div class=gap ${box}></div>
    <script>done.ondragover = (event) => event.preventDefault(); done.ondrop = () => done.append(card)</script>`);
  expect((await page.call("snapshot")).text.match(/drop zone[^"]*/g)).toEqual([
    "drop zone beside Busy",
    "drop zone beside Done",
  ]);
  await verified(page, [["drag", { target: "Fix it", to: "drop zone beside Done" }]]);
  expect(await page.evaluate("card.parentElement.id")).toBe("done");
});

function select(face: string, take: string): string {
  return `<label>Town</label><div class=my-select id=box style="position: relative; cursor: pointer; width: 200px">${face}
    <div id=list hidden style="position: absolute; top: 100%"><p>Oslo<p>Rome</div></div><script>
    box.onclick = ({ target }) => { if (list.contains(target)) { ${take} } else list.hidden = false }</script>`;
}

test.each([
  ["a box", "<span id=face>Choose ▾</span>", "face.innerText = target.innerText + ' ▾'"],
  ["a read-only field", "<input id=face readonly>", "face.value = target.innerText"],
  ["chips and a search field", "<b id=face></b><input style='width: 50px'>", "face.innerText = target.innerText"],
])("a select that is %s takes its choice in one call", async (_, face, take) => {
  const page = await web.show(select(face, `${take}; list.hidden = true`));
  await verified(page, [["set", { target: "Town", value: "Rome" }]]);
  expect(await page.evaluate("face.value ?? face.innerText")).toMatch(/^Rome/);
  const deaf = await web.show(select(face, ""));
  expect((await deaf.call("set", { target: "Town", value: "Rome" })).status).toBe("failed");
});

test("set does not press a clickable that is no select", async () => {
  const page = await web.show(`<div class=select-none style="cursor: pointer" onclick="remove()">Archive</div>`);
  expect((await page.call("set", { target: "Archive", value: "Rome" })).code).toBe("unsupported");
});

test("a choice with a comma in it is not taken for its first part", async () => {
  const page = await web.show(
    select("<input id=face readonly value='Rome, Georgia'>", "face.value = target.innerText"),
  );
  await verified(page, [["set", { target: "Town", value: "Rome" }]]);
  expect(await page.evaluate("face.value")).toBe("Rome");
});

test("an option that the open list does not show is searched for, and the search is no choice", async () => {
  const field = `<b id=face></b><input id=search style="width: 50px" oninput="window.list.innerHTML = /^Ber/.test(value) ? '<p>Bern<p>Bergen' : ''">`;
  const page = await web.show(select(field, "face.innerText = target.innerText; search.value = ''"));
  await verified(page, [["set", { target: "Town", value: "Bergen" }]]);
  expect(await page.evaluate("face.innerText")).toBe("Bergen");
  const deaf = await web.show(select(field, ""));
  expect((await deaf.call("set", { target: "Town", value: "Bergen" })).status).toBe("unverified");
});

test("a box that is drawn for a hidden checkbox is that checkbox, and goes by its words or a loose label", async () => {
  const drawn = (id: string, text: string) => `<input type=checkbox id=${id} hidden><div class="unselect my-check"
    style="height: 20px; cursor: pointer" onclick="${id}.checked = !${id}.checked">${text}</div>`;
  const page = await web.show(
    `<div><label>Active</label><div>${drawn("active", "")}</div></div>${drawn("reads", "Reading")}`,
  );
  await verified(page, [
    ["set", { target: "Active", value: true }],
    ["set", { target: "Reading", value: true }],
    ["set", { target: "Reading", value: true }, /nothing needed sending/],
  ]);
  expect(await page.evaluate("[active.checked, reads.checked]")).toEqual([true, true]);
});

test("a nameless field goes by the head of its row, unless the row has two", async () => {
  const page = await web.show(`<table><tr><th>System<td><select id=system><option>MySQL<option>SQLite</select>
    <tr><td><div>owner</div><div>(query)</div><td><input id=who><tr><th>Size<td><input><input></table>`);
  await verified(page, [
    ["set", { target: "System", value: "SQLite" }],
    ["type", { target: "owner", text: "Ann" }],
  ]);
  expect((await page.call("type", { target: "Size", text: "3" })).status).toBe("refused");
  expect(await page.evaluate("[system.value, who.value]")).toEqual(["SQLite", "Ann"]);
});

test("a label names the field that shows, and not a transparent one that lies on it", async () => {
  const page =
    await web.show(`<label>Carrier</label><div><div style="position: absolute"><input type=text style="opacity: 0"></div>
    <input type=text id=real style="position: relative"></div>`);
  await verified(page, [["type", { target: "Carrier", text: "Post" }]]);
  expect(await page.evaluate("real.value")).toBe("Post");
});

test("a diagram's label is pressed through its figure's unseen shape, and not through a painted one", async () => {
  const figure = (y: number, name: string, fill: string) => `<g><g><text y=${y + 20}>${name}</text></g>
    <rect y=${y} width=99 height=30 fill=${fill} pointer-events=all /></g>`;
  const page = await web.show(
    `<svg>${figure(0, "Order", "none")}${figure(50, "Pack", "red")}</svg><output id=out></output>
    <script>onclick = ({ target }) => { out.value = target.parentNode.textContent.trim() + " chosen" }</script>`,
  );
  await verified(page, [["click", { target: "Order" }, /Order chosen/]]);
  expect((await page.call("click", { target: "Pack" })).code).toBe("covered");
});

test("a select of several levels takes the way to its choice", async () => {
  const take = `if (target.innerText === "Rome" && !target.id) list.insertAdjacentHTML("beforeend", "<p id=leaf>Rome<p>Ostia"); else TAKE`;
  const show = (choose: string) => web.show(select("<span id=face>Choose</span>", take.replace("TAKE", choose)));
  const page = await show("{ face.innerText = 'Rome / ' + target.innerText; list.hidden = true }");
  await verified(page, [["set", { target: "Town", value: "Rome > Rome" }]]);
  expect(await page.evaluate("face.innerText")).toBe("Rome / Rome");
  expect((await (await show("{}")).call("set", { target: "Town", value: "Rome > Ostia" })).status).toBe("failed");
});

test("a list that takes several choices and does not say when it is open is closed after one, or used as it is", async () => {
  const page = await web.show(`<style>p { cursor: pointer } #list { cursor: auto }</style>
    <label>Town</label><div id=box tabindex=0 style="cursor: pointer; width: 200px; min-height: 20px">
    <select id=towns multiple hidden><option>Oslo<option>Rome<option>Bern</select><div id=list hidden></div></div><script>
    for (const option of towns.options) list.append(Object.assign(document.createElement("p"), {
      textContent: option.text, onclick(event) { option.selected = this.hidden = true; event.stopPropagation(); box.append(option.text); box.blur() } }));
    box.onclick = () => { list.hidden = !list.hidden }; box.onkeydown = ({ key }) => { list.hidden ||= key === "Escape" }</script>`);
  await verified(page, [["set", { target: "Town", value: "Rome" }]]);
  expect(await page.evaluate("list.hidden")).toBe(true);
  await page.evaluate("list.hidden = false");
  await verified(page, [["set", { target: "Town", value: "Bern" }]]);
  expect(await page.evaluate("[...towns.selectedOptions].map(({ text }) => text)")).toEqual(["Rome", "Bern"]);
});

test("a field goes by a box that is called a label, however deep it lies", async () => {
  const deep = (id: string) => `${"<div>".repeat(6)}<input id=${id} placeholder=Enter>${"</div>".repeat(6)}`;
  const page = await web.show(
    `<div class=form-label>Size</div>${deep("size")}<div class=hint>Optional</div>${deep("other")}`,
  );
  await verified(page, [["type", { target: "Size", text: "30" }]]);
  expect((await page.call("type", { target: "Optional", text: "1" })).status).toBe("refused");
  expect(await page.evaluate("[size.value, other.value]")).toEqual(["30", ""]);
});

test("a menu's items may be mere words, and the same words elsewhere are none", async () => {
  const page = await web.show(`<h2>Large</h2><button onclick="sizes.hidden = false">Size</button>
    <ul id=sizes hidden><li><h3>Large</h3></ul><script>sizes.onclick = () => sizes.replaceWith("Chosen")</script>`);
  await verified(page, [["click", { target: "menu:Size > Large" }, /Chosen/]]);
});

test("an item is confirmed by the class that marks it as chosen, and not by one for the focus", async () => {
  const page = await web.show(`<ul><li><span>Odeon</span><li><span>Rex</span></ul><script>
    onclick = ({ target }) => { target.parentNode.className = target.innerText === "Rex" ? "focus-active" : "node-selected" }</script>`);
  await verified(page, [["click", { target: "Odeon" }, /as the chosen one/]]);
  expect((await page.call("click", { target: "Rex" })).status).toBe("unverified");
});

test("a nameless switch goes by the words that it shares a line with", async () => {
  const line = (text: string, id: string) =>
    `<div><span>${text}</span><b id=${id} role=switch aria-checked=false onclick="ariaChecked = true" style="padding: 9px"></b></div>`;
  const page = await web.show(line("Sound", "sound") + line("Notify", "notify"));
  await verified(page, [["set", { target: "Notify", value: true }]]);
  expect(await page.evaluate("[sound.ariaChecked, notify.ariaChecked]")).toEqual(["false", "true"]);
});

test("a choice for a read-only field in a button waits for its dialog's OK", async () => {
  const page = await web.show(`<div role=button onclick="picker.show()"><input id=city readonly aria-label=City></div>
    <dialog id=picker><button onclick="window.picked = 'Bern'">Bern</button><button onclick="city.value = picked; picker.close()">OK</button></dialog>`);
  expect((await page.call("set", { target: "City", value: "Bern" })).code).toBe("unconfirmed");
  await verified(page, [["click", { target: "OK" }, /"City" e\d+ = "Bern"/]]);
});

test("a combobox whose list is a menu of checkboxes ticks one, and only once", async () => {
  const page =
    await web.show(`<input role=combobox aria-label=Foods aria-expanded=false id=foods><div role=menu id=menu hidden>
    <p role=menuitemcheckbox aria-checked=false id=meat>Meat</p></div><script>
    const show = (open) => { menu.hidden = !open; foods.ariaExpanded = open };
    foods.oninput = () => show(true); onkeydown = ({ key }) => key === "Escape" && show(false);
    meat.onclick = () => { meat.ariaChecked = meat.ariaChecked === "false"; foods.value = ""; document.title = "Meat" }</script>`);
  await verified(page, [["set", { target: "Foods", value: "Meat" }]]);
  await page.call("set", { target: "Foods", value: "Meat" });
  expect(await page.evaluate("meat.ariaChecked")).toBe("true");
});

test("a switch with no role has a state only where its class and its knob agree", async () => {
  const page =
    await web.show(`<style>.my-switch { width: 44px; height: 20px } .my-switch b { display: block; width: 16px; height: 16px }
    .is-checked b, .lit b { margin-left: 26px }</style>
    <div><label>Active</label><div id=active class=my-switch onclick="classList.toggle('is-checked')"><b></b></div></div>
    <label>Lamp</label><div class="my-switch lit"><b></b></div>`);
  await verified(page, [
    ["set", { target: "Active", value: true }, /switch "Active" e\d+ checked/],
    ["set", { target: "Active", value: true }, /already/],
  ]);
  expect(await page.evaluate("active.className")).toBe("my-switch is-checked");
  expect((await page.call("set", { target: "Lamp", value: false })).status).toBe("refused");
});

test("a rating of nameless stars takes a number, also a lower one", async () => {
  const star = `<b role=radio aria-checked=true style="padding: 9px"></b>`;
  const page = await web.show(`<p role=radiogroup aria-label=Score id=score>${star.repeat(5)}</p><script>
    const stars = [...score.children];
    score.onclick = ({ target }) => stars.forEach((each, at) => { each.ariaChecked = at <= stars.indexOf(target) })</script>`);
  await verified(page, [["set", { target: "Score", value: 2 }]]);
  expect(await page.evaluate("score.querySelectorAll('[aria-checked=true]').length")).toBe(2);
});

test("radio buttons in no group go by the words before them", async () => {
  const question = (name: string) =>
    `<p>${name}</p>${["Yes", "No"].map((answer) => `<label><input type=radio name=${name} value=${answer}>${answer}</label>`).join("")}`;
  const page = await web.show(
    `<form id=form>${question("Smoker")}${question("Driver")}<label><input type=radio name=Driver>Learner</label></form>`,
  );
  await verified(page, [["set", { target: "Driver", value: "No" }]]);
  expect((await page.call("set", { target: "Smoker", value: "Learner" })).status).toBe("refused");
  expect(await page.evaluate("[form.Smoker.value, form.Driver.value]")).toEqual(["", "No"]);
});

test("a widget is one control, without its hidden twin, and its value is without its icons", async () => {
  const page = await web.show(`<label for=seen>Seen</label><input type=checkbox id=seen hidden>
    <button role=checkbox aria-label=Seen aria-checked=false onclick="ariaChecked = seen.checked = true"></button>
    <div role=combobox aria-label=Owner>Bo <button aria-label=Clear></button></div>`);
  await verified(page, [
    ["set", { target: "Seen", value: true }],
    ["check", { target: "Owner", value: "Bo" }],
  ]);
  expect(await page.evaluate("seen.checked")).toBe(true);
});

test("a tool with no role is confirmed by the attribute that marks it as pressed", async () => {
  const page = await web.show(`<x-tool onclick="setAttribute('pressed', '')">Line</x-tool>`);
  await verified(page, [["click", { target: "Line" }, /as the chosen one/]]);
  expect((await page.call("click", { target: "Line" })).status).toBe("unverified");
});

test("an option is called by its words, without the icon before them", async () => {
  const page = await web.show(`<div role=combobox aria-label=Role aria-expanded=false onclick="roles.hidden = false">
    <span id=face>None</span><i role=img aria-label=chevron></i></div><div role=listbox id=roles hidden>
    <p role=option onclick="face.innerText = innerText; roles.hidden = true"><i role=img aria-label=tick></i> <span>Editor</span></div>`);
  await verified(page, [["set", { target: "Role", value: "Editor" }]]);
  expect(await page.evaluate("face.innerText")).toBe("Editor");
});

test("set takes the suggestion of a field that has no combobox's role", async () => {
  const page =
    await web.show(`<input type=text aria-label=Fruit aria-autocomplete=list id=fruit oninput="pear.hidden = false">
    <button id=pear hidden onclick="window.taken = fruit.value = 'Pear'; hidden = true">Pear</button>`);
  await verified(page, [["set", { target: "Fruit", value: "Pear" }]]);
  expect(await page.evaluate("taken")).toBe("Pear");
});

test("a star is confirmed by its mark, although its getting the focus has changed its classes too", async () => {
  const page =
    await web.show(`<span tabindex=0 onfocus="classList.add('has-focus')" onclick="classList.add('star-active')">Good</span>
    <span tabindex=0 onmouseover="classList.add('star-active')" onclick="classList.add('pressed')">Poor</span>`);
  await verified(page, [["click", { target: "Good" }, /as the chosen one/]]);
  expect((await page.call("click", { target: "Poor" })).status).toBe("unverified");
});

test("a rating that lists its stars from the highest down takes the number that shows", async () => {
  const stars = [5, 4, 3, 2, 1].map((value) => `<input type=radio name=score value=${value}>`).join("");
  const page = await web.show(`<form id=form role=radiogroup aria-label=Score
    style="display: flex; flex-direction: row-reverse">${stars}</form>`);
  expect((await page.call("set", { target: "Score", value: 4 })).status).toBe("verified");
  expect(await page.evaluate("form.score.value")).toBe("4");
});

test("a tree that takes the focus and no keys is opened by its arrow, and never by a cross or a tick box", async () => {
  const icon = (attributes: string): string => `<i ${attributes} style="padding: 0 9px; cursor: pointer"></i>`;
  const item = "role=treeitem tabindex=0 aria-expanded=false";
  const stray = `onclick="strays++"`;
  const page = await web.show(`<script>var strays = 0</script><div role=tree>
    <div ${item}>${icon(`class=tree-closed onclick="parentNode.ariaExpanded = true"`)}Europe</div>
    <div ${item} aria-label=Asia onkeydown="this.ariaExpanded = true">${icon(`class=toggle role=checkbox ${stray}`)}Asia
    ${icon(`class=node-close ${stray}`)}</div></div>`);
  await verified(page, [
    ["act", { target: "Europe", action: "expand" }],
    ["act", { target: `treeitem "Asia"`, action: "expand" }],
  ]);
  expect(await page.evaluate("strays")).toBe(0);
});

test("a checkbox that hides a real one inside it is one control", async () => {
  const page = await web.show(`<label for=real>Urgent</label><button role=checkbox aria-label=Urgent aria-checked=false
    onclick="this.ariaChecked = real.checked = true"><input id=real type=checkbox style="visibility: hidden"></button>`);
  await verified(page, [["set", { target: "Urgent", value: true }]]);
  expect(await page.evaluate("real.checked")).toBe(true);
});

test("a select goes by the label that floats in it, which is none of its choices", async () => {
  const page = await web.show(`<div class=select><div><div><div onclick="list.hidden = false"
    style="position: relative; height: 40px"><label style="position: absolute; right: 0">Room</label><b id=face></b></div>
    </div></div></div><div id=list hidden onclick="face.textContent = event.target.textContent; hidden = true"><div
    >Single</div><div>Double</div></div>`);
  await verified(page, [
    ["set", { target: "Room", value: "Double" }],
    ["set", { target: "Room", value: "Single" }, /"Room" e\d+ = "Single"/],
  ]);
  expect(await page.evaluate("face.textContent")).toBe("Single");
});

test("a custom element that is called a select takes several choices, and is closed after each", async () => {
  const page = await web.show(`<my-select id=host style="display: block"><template shadowrootmode=open><select multiple
    hidden></select><div><div><div><div><input readonly aria-label=Fruit onclick="window.list.hidden = false"><slot></slot></div>
    </div></div></div></template></my-select><div id=list hidden><div>Pear</div><div>Kiwi</div></div><script>
    list.onclick = ({ target }) => host.append(target.textContent);
    onkeydown = ({ key }) => { list.hidden ||= key === "Escape" }</script>`);
  await verified(page, [
    ["set", { target: "Fruit", value: "Pear" }],
    ["set", { target: "Fruit", value: "Kiwi" }],
  ]);
  expect(await page.evaluate("[host.textContent, list.hidden]")).toEqual(["PearKiwi", true]);
});
