import { expect, test } from "vitest";
import { useWeb, verified } from "../../support/web.ts";

const web = useWeb();

/** A grid that opens an editor in one way, takes it with Enter or Tab, and then builds its rows anew, sorted by name. */
function grid(opens: string, { over = false } = {}): string {
  return `<table role=grid><thead><tr><th>Name<th>Price<th>Size<th>Note<th>Id<tbody id=body></table><script>
    var data = [["Ann", "5", "S", "", "1"], ["Bob", "7", "M", "old", "2"]];
    const draw = () => { body.innerHTML = data.sort().map((row) => "<tr>" + row.map((text, at) =>
      "<td tabindex=-1 width=90>" + (at === 1 ? "$" + Number(text).toFixed(2) : text)).join("")).join("") };
    function edit({ target: cell }) {
      const [row, at] = [data[cell.parentElement.sectionRowIndex], cell.cellIndex];
      if (!row || at === 4) return;
      const field = document.createElement(["input", "input", "select", "textarea"][at]);
      if (at === 2) field.innerHTML = "<option>S<option>M<option>L";
      field.value = row[at];
      field.onkeydown = (event) => {
        event.stopPropagation();
        if (event.key !== (at === 3 ? "Tab" : "Enter")) return;
        event.preventDefault();
        if (at === 1 && isNaN(field.value)) return;
        row[at] = field.value;
        field.remove();
        draw();
      };
      const { x, y, width, height } = cell.getBoundingClientRect();
      if (${over}) field.style = "position: fixed; left: " + x + "px; top: " + y + "px; width: " + width + "px; height: " + height + "px";
      ${over} ? document.body.append(field) : cell.replaceChildren(field);
      field.focus();
    }
    body.ondblclick = (event) => "${opens}" === "dblclick" && edit(event);
    body.onkeydown = (event) => event.key === "${opens}" && (event.preventDefault(), edit(event));
    draw()</script>`;
}

test.each([
  ["dblclick", false],
  ["dblclick", true],
  ["F2", false],
  ["Enter", false],
])("a cell whose editor opens at %s, over it: %s, takes a value in one call", async (opens, over) => {
  const page = await web.show(grid(opens, { over }));
  await verified(page, [
    ["type", { target: 'gridcell "Ann"', text: "Zoe" }, /typed 3 characters into gridcell "Ann"/],
    ["set", { target: 'row "Bob" > Price', value: 12.5 }],
  ]);
  expect(await page.evaluate("data.join(' ')")).toBe("Bob,12.5,M,old,2 Zoe,5,S,,1");
});

test("an empty cell is found by its column, and an editor may be a select or have several lines", async () => {
  const page = await web.show(grid("dblclick"));
  await verified(page, [
    ["type", { target: 'row "Ann" > Note', text: "new" }],
    ["type", { target: 'row "Bob" > Note', text: "er", mode: "append" }],
    ["set", { target: 'row "Ann" > Size', value: "L" }],
    ["set", { target: 'row "Ann" > Size', value: "L" }, /nothing needed sending/],
  ]);
  expect(await page.evaluate("data.join(' ')")).toBe("Ann,5,L,new,1 Bob,7,M,older,2");
});

test("a value that the grid does not take is not verified, and a cell with no editor fails", async () => {
  const page = await web.show(grid("dblclick"));
  expect((await page.call("type", { target: 'row "Bob" > Id', text: "9" })).text).toMatch(/^failed \(no-editor\)/);
  expect((await page.call("type", { target: 'row "Bob" > Price', text: "a lot" })).text).toMatch(
    /^unverified \(unconfirmed\).*stayed open/,
  );
  expect(await page.evaluate("data.join(' ')")).toBe("Ann,5,S,,1 Bob,7,M,old,2");
});

test("a form that a double click opens for the whole row is not typed into", async () => {
  const page =
    await web.show(`<table role=grid><tr><th>Name<th>Town<tr ondblclick="form.showModal()"><td>Ann<td>Oslo</table>
    <dialog id=form style="margin: 0"><input id=first value=Ann><input value=Oslo></dialog>`);
  expect((await page.call("type", { target: "Oslo", text: "Rome" })).text).toMatch(
    /^failed \(no-editor\)[\s\S]*dialog/,
  );
  expect(await page.evaluate("first.value")).toBe("Ann");
});

test("a column is not guessed where cells are merged", async () => {
  const page = await web.show(`<table><tr><th>Name<th>Town<th>Age<tr><td colspan=2>Ann<td>31</table>`);
  expect((await page.call("click", { target: 'row "Ann" > Town' })).code).toBe("not-found");
});

test("a column goes by its first row or by a part of its header, and an editor's list may hide the grid", async () => {
  const page = await web.show(`<table id=plain><tr><td>Item<td>Count<tr><td>Tea<td onclick="innerText++">2</table>
    <table role=grid id=grid><tr><th>Name<th><div>Role</div><button aria-label="Role menu">⋮</button>
    <tr><td>Ann<td id=cell ondblclick="grid.ariaHidden = true; list.hidden = false; list.firstChild.focus()">Dev</table>
    <ul role=listbox id=list hidden onclick="cell.innerText = event.target.innerText; grid.ariaHidden = false; hidden = true"
    ><li role=option tabindex=0>Dev<li role=option>Ops</ul>`);
  await verified(page, [
    ["click", { target: 'row "Tea" > Count' }, /"3"/],
    ["set", { target: 'row "Ann" > Role', value: "Ops" }],
  ]);
  expect(await page.evaluate("cell.innerText")).toBe("Ops");
});

test("a formula is read back from the cell's editor", async () => {
  const page =
    await web.show(`<table role=grid><tr><th>Item<th>Sum<th>Count<tr><td>Tea<td id=sum>0<td id=count>1</table><script>
    var kept = { sum: "0", count: "1" };
    ondblclick = ({ target: cell }) => {
      const field = Object.assign(document.createElement("input"), { value: kept[cell.id] });
      field.onkeydown = ({ key }) => {
        if (key === "Enter") kept[cell.id] = cell === sum ? field.value.toUpperCase() : String(Number(field.value) || 0);
        if (key === "Enter" || key === "Escape") cell.innerText = kept[cell.id].startsWith("=") ? 7 : kept[cell.id];
      };
      cell.replaceChildren(field);
      field.focus();
    }</script>`);
  await verified(page, [["type", { target: 'row "Tea" > Sum', text: "=a1+b1" }, /"7"/]]);
  expect((await page.call("type", { target: 'row "Tea" > Count', text: "=1+1" })).text).toMatch(/^failed.*holds "0"/);
  expect(await page.evaluate("[kept.sum, document.querySelector('input')]")).toEqual(["=A1+B1", null]);
});

test("Enter is not tried on a cell whose double click has done something else", async () => {
  const page =
    await web.show(`<table role=grid><tr><th>Item<th>Price<tr><td tabindex=0 id=tea>Tea<td>2</table><ul id=cart></ul>
    <script>tea.ondblclick = () => cart.insertAdjacentHTML("beforeend", "<li>One tea");
    tea.onkeydown = ({ key }) => key === "Enter" && tea.ondblclick()</script>`);
  expect((await page.call("type", { target: "Tea", text: "Milk" })).code).toBe("no-editor");
  expect(await page.evaluate("cart.children.length")).toBe(1);
});

test.each([
  ["at a click", "cell.ariaChecked = true"],
  [
    "through a checkbox that a click opens",
    `cell.innerHTML ||= "<input type=checkbox onchange='cell.ariaChecked = true; this.remove()'>"`,
  ],
])("a cell that is ticked %s takes true", async (_, onClick) => {
  const grid = (
    code: string,
  ) => `<table role=grid><tr><th>Name<th>Paid<tr><td>Ann<td id=cell aria-checked=false></table>
    <script>cell.onclick = () => { ${code} }</script>`;
  const paid = { target: `row "Ann" > Paid`, value: true };
  const page = await web.show(grid(onClick));
  await verified(page, [
    ["set", paid],
    ["set", paid, /already/],
  ]);
  expect(await page.evaluate("cell.ariaChecked")).toBe("true");
  expect((await (await web.show(grid(""))).call("set", paid)).status).toBe("failed");
});

test("a header says how its column is sorted, also where no row has moved", async () => {
  const page = await web.show(`<table><tr><th onclick="ariaSort = 'descending'">Age<tr><td>30</table>`);
  await verified(page, [["click", { target: "Age" }, /columnheader "Age" e\d+ sorted descending/]]);
});

test.each([
  ["verified", "checked"],
  ["failed", ""],
])("a checkbox that its grid draws anew is read back, and %s", async (status, state) => {
  const page = await web.show(`<table role=grid><tr><th>Name<th>Paid<tr><td>Ann<td id=cell><input type=checkbox></table>
    <script>cell.onchange = () => { cell.innerHTML = "<input type=checkbox ${state}>" }</script>`);
  expect((await page.call("set", { target: `row "Ann" > Paid`, value: true })).status).toBe(status);
});

test("a grid with its headers in a table of their own has columns, and shows the icons in them", async () => {
  const page =
    await web.show(`<table><tr><th>Name<th>City <i class=icon-filter onclick="" style="padding: 9px"></i></table>
    <table><tr><td>Ann<td>Oslo<tr><td>Bo<td id=city>Bern</table><script>
    city.onclick = () => { if (!city.firstElementChild) city.innerHTML = "<input oninput='window.taken = value'>"; city.firstChild.focus() }</script>`);
  expect((await page.call("snapshot")).text).toMatch(/columnheader "City[^\n]*generic "filter"/);
  const { text } = await page.call("set", { target: `row "Bo" > City`, value: "Rome" });
  expect(text).toMatch(/^unverified \(unconfirmed\).*editor has stayed open/);
  expect(await page.evaluate("taken")).toBe("Rome");
});

test("a cell that a click ticks is held to expect", async () => {
  const page = await web.show(`<table role=grid><tr><th>Name<th>Paid
    <tr><td>Ann<td aria-checked=false onclick="this.ariaChecked = true"></table>`);
  const args = { target: `row "Ann" > Paid`, value: true, expect: { target: "Saved", timeout: 300 } };
  expect((await page.call("set", args)).text).toMatch(/^failed \(expect-not-met\)/);
});

test("a row that a sorted grid has moved is not mistaken for one with the same status", async () => {
  const page = await web.show(`<table role=grid><thead><tr><th>Name<th>Status<th>Price<tbody id=body>
    <tr><td>Ann<td>Active<td tabindex=-1>5<tr><td>Bob<td>Active<td tabindex=-1>7</table><script>
    var data = [["Ann", "Active", "5"], ["Bob", "Active", "7"]];
    body.ondblclick = ({ target: cell }) => {
      const field = document.createElement("input");
      field.onkeydown = ({ key }) => {
        if (key !== "Enter") return;
        data[cell.parentElement.sectionRowIndex][2] = field.value;
        data.sort((a, b) => a[2] - b[2]);
        data.forEach((row, at) => row.forEach((text, column) => { body.rows[at].cells[column].textContent = text }));
      };
      cell.replaceChildren(field);
      field.focus();
    }</script>`);
  await verified(page, [["type", { target: `row "Ann" > Price`, text: "9" }]]);
  expect(await page.evaluate("data.join()")).toBe("Bob,Active,7,Ann,Active,9");
});
