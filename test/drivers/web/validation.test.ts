/** Forms that the page checks with its own code. */
import { expect, test } from "vitest";
import { type Page, useWeb } from "../../support/web.ts";

const web = useWeb();

function form(onSubmit: string, button = ""): Promise<Page> {
  return web.show(`<form id=form><p id=line><label>Customer <input id=customer></label></p>
    <label>Note <input id=note value=Soon></label><button ${button}>Order</button></form><p id=said></p>
    <script>form.onsubmit = (event) => { event.preventDefault(); said.textContent = "Looked at"; ${onSubmit} }</script>`);
}

const MARK = "customer.ariaInvalid = true";

test.each([
  ["its state", MARK],
  ["a class", `customer.className = "field-danger"`],
  ["a class on its line, a moment later", `setTimeout(() => { line.className = "item is-error" }, 50)`],
])("a form that is held back fails, with the field marked by %s", async (_, mark) => {
  const page = await form(mark);
  expect((await page.call("click", { target: "Order" })).text).toMatch(/^failed[\s\S]*validation kept.*Customer/);
});

test("Enter in a field fails too, and so does a button that checks the form before it is submitted", async () => {
  const entered = await form(MARK);
  expect((await entered.call("press", { target: "Note", keys: "enter" })).status).toBe("failed");
  const early = await form("", `onclick="${MARK}; return false"`);
  expect((await early.call("click", { target: "Order" })).status).toBe("failed");
});

test.each([
  ["was taken and emptied", `note.value = ""; ${MARK}`, ""],
  ["went to the server", `fetch("/api", { method: "POST" }); ${MARK}`, ""],
  ["is saved unchecked", MARK, "formnovalidate"],
  ["was not sent by this button", "", `type=button onclick="${MARK}; said.textContent = 'Checked'"`],
  ["is marked as being in order", `line.className = "no-error"`, ""],
])("a mark is no failure in a form that %s", async (_, onSubmit, button) => {
  const page = await form(onSubmit, button);
  const { status, text } = await page.call("click", { target: "Order" });
  expect(status, text).toBe("verified");
});
