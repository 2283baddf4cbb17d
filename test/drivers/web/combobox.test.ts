import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";

const web = useWeb();

test("the text beside an empty combobox is its value only inside a custom select", async () => {
  const page = await web.show(`<p style="height: 99px">Trip</p><div>Peru <input role=combobox aria-label=Plain></div>
    <div style="border: solid">Chile <input role=combobox aria-label=Custom style="border: 0"></div>`);
  expect((await page.call("check", { target: "Plain", value: "" })).status).toBe("ok");
  expect((await page.call("check", { target: "Custom", value: "Chile" })).status).toBe("ok");
});
