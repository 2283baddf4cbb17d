/** The user's own input beside ours, and text that must not be lost or sent on. Against the stand-in. */
import { beforeEach, expect, test } from "vitest";
import { FORM } from "./apps.ts";
import { useStandIn } from "./engine.ts";
import type { FakeApp } from "./standin/stand-in.ts";

const world = useStandIn();
let form: FakeApp;
const text = async (verb: string, args: object) => (await world.run(verb, { app: "Form", ...args })).text;
const keys = () => form.log.filter(([what, event]) => what === "event" && event.type === 10).map(([, event]) => event);

beforeEach(() => {
  form = world.mac.launch(FORM);
});

test("a change that follows the user's press in the app is not the effect of ours", async () => {
  world.mac.set("user", { idle: 0.1 });
  expect(await text("click", { target: "Count" })).toMatch(/^verified/);
  world.mac.activate(form);
  expect(await text("click", { target: "Count" })).toMatch(/^unverified.*the user was working in the app too/);
});

test("posted keys stop when the user clicks in the app", async () => {
  world.mac.activate(form);
  form.spec = { ...FORM, key: () => void (keys().length === 3 && world.mac.set("user", { idle: 0 })) };
  expect(await text("type", { target: "Password", text: "x".repeat(200) })).toMatch(/^unverified \(user-active\)/);
  expect(keys().length).toBeLessThan(20);
});

test("a password that is cut short is not submitted", async () => {
  form.find("Password").props.accept = (value: string) => value.slice(0, 4);
  const reply = await text("type", { target: "Password", text: "123456", submit: true });
  expect(reply).toMatch(/^failed[\s\S]*holds 4 characters, not 6[\s\S]*It was not submitted/);
  expect(keys()).toHaveLength(6);
});

test("keys for a field that had no focus go after its text", async () => {
  const code = form.find("Code");
  code.set({ AXValue: "12" });
  code.selection = [0, 2];
  expect(await text("type", { target: "Code", text: "3", mode: "keys" })).toMatch(/^verified/);
  expect(code.value).toBe("123");
});
