import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

/** As in MUI's Select, the list is a sibling of the app's root, which is `aria-hidden` while the list is open. */
const SELECT = `<div id=root><h1>Profile</h1><input aria-label=Name><button>Save</button>
<div id=age role=combobox aria-label=Age aria-haspopup=listbox aria-expanded=false tabindex=0>Ten</div></div>
<script>
function show(open) { root.ariaHidden = open || null; age.ariaExpanded = open; }
age.onmousedown = () => {
  const list = Object.assign(document.createElement("ul"), { role: "listbox" });
  list.innerHTML = "<li role=option>Ten<li role=option>Twenty";
  list.onclick = ({ target }) => { age.textContent = target.textContent; list.remove(); show(false); age.focus(); };
  document.body.append(list);
  show(true);
};
</script>`;

test("set on a select that hides the page while it is open reports only the choice", async () => {
  const page = await web.show(SELECT);
  const { status, text } = await page.call("set", { target: "Age", value: "Twenty" });
  expect([status, await page.evaluate("age.textContent")]).toEqual(["verified", "Twenty"]);
  expect(text).toMatch(/^~ combobox "Age".*"Twenty"/m);
  expect(text).not.toMatch(/^[+-] /m);
});
