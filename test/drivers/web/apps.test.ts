import { expect, test } from "vitest";
import { bookingPage, PACKAGES, QUILL_PAGE, useWeb, verified } from "../../support/web.ts";

const web = useWeb({ folders: { packages: PACKAGES } });

test.each(["react", "vanillajs", "backbone"])("TodoMVC in %s", async (framework) => {
  const page = await web.visit(`${web.site.origin}/packages/todomvc/examples/${framework}/index.html`);
  const field = "What needs to be done?";
  await verified(page, [
    ["check", { target: field }],
    ["type", { target: field, text: "Buy milk", submit: true }, /Buy milk/],
    ["type", { target: field, text: "Walk dog", submit: true }],
    ["type", { target: field, text: "Pay rent", submit: true }],
    ["set", { target: 'listitem "Buy milk" > checkbox', value: true }, /2 items left/],
    ["click", { target: "Walk dog", count: 2 }],
    ["type", { text: "Walk the dog", mode: "replace", submit: true }],
    ["hover", { target: "Pay rent" }, /button/],
    ["click", { target: 'listitem "Pay rent" > button' }, /1 item left/],
    ["click", { target: 'link "Active"' }, /Buy milk/],
  ]);
  const stored = await page.evaluate(
    "{ const all = Object.values(localStorage); localStorage.clear(); all.filter((each) => /^[[{]/.test(each)).map((each) => JSON.parse(each)) }",
  );
  const todos = stored.flatMap((each: any) => each.todos ?? each);
  expect(todos.sort((a: any, b: any) => a.title.localeCompare(b.title))).toMatchObject([
    { title: "Buy milk", completed: true },
    { title: "Walk the dog", completed: false },
  ]);
});

test("Quill, a rich-text editor", async () => {
  const page = await web.show(QUILL_PAGE);
  const target = "css:.ql-editor";
  await verified(page, [
    ["type", { target, text: "First draft" }],
    ["type", { target, text: "Dear Zoë,\n\nsee you 🙂", mode: "replace" }],
    ["click", { target: 'button "bold"' }],
    ["type", { text: " soon", mode: "keys" }],
    ["press", { keys: "cmd+a" }],
    ["click", { target: 'button "italic"' }],
  ]);
  expect(await page.evaluate("quill.getText()")).toBe("Dear Zoë,\n\nsee you 🙂 soon\n");
  expect(await page.evaluate("quill.getFormat(quill.getLength() - 5, 4)")).toEqual({ bold: true, italic: true });
});

test("Ant Design's menus, dialogs and pickers", { timeout: 180_000 }, async () => {
  const page = await web.show(await bookingPage());
  await verified(page, [["check", { target: "Actions" }]]);
  expect((await page.call("click", { target: "Idle" })).status).toBe("unverified");
  await verified(page, [
    ["click", { target: "Actions" }, /menuitem "Rename"/],
    ["click", { target: "Rename" }, /dialog "Rename trip"/],
    ["type", { target: "Trip name", text: "Spring" }],
  ]);
  expect((await page.call("click", { target: "Hold" })).code).toBe("covered");
  await verified(page, [
    ["click", { target: "OK" }, /heading "Spring"/],
    ["check", { target: "css:.ant-modal-wrap", absent: true }],
    ["click", { target: "Actions" }],
    ["hover", { target: "menuitem #2" }, /Duplicate/],
    ["click", { target: "Duplicate" }, /Copy made/],
    ["check", { target: "Copy made", absent: true }],
    ["click", { target: "Departure", expect: { target: 'button "Today"', timeout: 20_000 } }],
    ["click", { target: 'cell "15"', expect: { target: 'button "Today"', absent: true, timeout: 20_000 } }],
    ["set", { target: "City", value: "Quito" }],
    ["check", { target: "css:.ant-select-dropdown", absent: true }],
    ["set", { target: "Insurance", value: true }],
    ["set", { target: "Aisle seat", value: true }],
    ["set", { target: "Bags", value: 3 }],
    ["click", { target: 'tab "Return"' }, /Return flights/],
    ["click", { target: "Hold" }, /Hold the fare/],
    ["click", { target: "OK" }],
  ]);
  expect(await page.evaluate("booking")).toEqual({
    name: "Spring",
    copies: 1,
    date: expect.stringMatching(/-15$/),
    city: "Quito",
    insured: true,
    aisle: true,
    bags: 3,
    held: true,
  });
});
