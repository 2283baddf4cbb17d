/** Which steps a saved recipe's parameters stand in. */
import { expect, test } from "vitest";
import { useWeb } from "../../support/web.ts";
import { fileOf, must } from "../support.ts";

const web = useWeb();

async function fillIn(name: string, values: Record<string, string>, params?: object) {
  const fields = Object.keys(values).map(
    (label) => `<input aria-label="${label}" type=${/Pass/.test(label) ? "password" : "text"}>`,
  );
  const page = await web.show(fields.join(""));
  const { call } = await web.deskhand.connect();
  const steps = Object.entries(values).map(([target, text]) => ({ verb: "type", target, text }));
  must(await call("batch", { app: web.browser.app, steps }));
  const saved = await call("recipe", { action: "save", name, params });
  async function replay(given: object) {
    await page.evaluate(`document.querySelectorAll("input").forEach((field) => (field.value = ""))`);
    must(await call("recipe", { action: "run", name, params: given }));
    return page.evaluate(`[...document.querySelectorAll("input")].map((field) => field.value)`);
  }
  return { saved, replay };
}

test("a parameter stands in its own field, and in one that repeats it", async () => {
  const values = { Boxes: "5", Quantity: "5", Street: "5 Main Street", "Confirm quantity": "5" };
  const { replay } = await fillIn("order", values, { qty: "5" });
  expect(await replay({ qty: "12" })).toEqual(["5", "12", "5 Main Street", "12"]);
});

test("a value that went into several fields, of which its name tells none, is not guessed at", async () => {
  const { saved } = await fillIn("crate", { Width: "5", Height: "5" }, { size: "5" });
  expect(saved.text).toMatch(/^refused \(ambiguous\)[\s\S]*"Width"\n.*"Height"/);
});

test("a user name that equals the password is a secret of its own", async () => {
  const { replay } = await fillIn("sign in", { User: "admin", Password: "admin", "Password again": "admin" });
  expect(fileOf(web.deskhand, "sign in")).not.toContain("admin");
  expect(await replay({ user: "ann", password: "s3same" })).toEqual(["ann", "s3same", "s3same"]);
});
