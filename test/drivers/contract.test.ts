/** What `driver.ts` promises, held against every driver with no engine in between. */
import sharp from "sharp";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { Call } from "../../native-helper/call.ts";
import type { App, Input, ReadRequest, Window } from "../../native-helper/drivers/driver.ts";
import { Problem } from "../../src/protocol/errors.ts";
import { centre, contains, type UiNode, walk } from "../../src/protocol/node.ts";
import { parseTarget } from "../../src/protocol/target.ts";
import { inCall } from "./phones/support.ts";
import { ON_CURRENT_TOOLKITS, SUBJECTS, type Subject } from "./subjects.ts";

const FLAGS = "disabled editable readonly multiline password focused selected invalid busy modal offscreen hit more";
const STRANGER: App = { id: "org.example.none", name: "None", aliases: [], signer: "", running: false, traits: [] };

describe.each(Object.entries({ ...SUBJECTS, ...ON_CURRENT_TOOLKITS }))("%s", (_, start) => {
  let subject: Subject;
  let window: Window;

  const read = async (request: Partial<ReadRequest> = {}) => [
    ...walk(await inCall((call) => subject.driver.read(window, { scope: "view", limit: 5_000, ...request }, call))),
  ];
  const pick = (nodes: UiNode[], name: string) => nodes.find((node) => node.name === name && node.role !== "text");
  const control = async (name: string, request: Partial<ReadRequest> = {}) => pick(await read(request), name);
  const click = (node: UiNode): Input => ({ kind: "click", at: { node }, button: "left", count: 1, modifiers: [] });
  const prepare = (input: Input, call: Call, foreground = false) =>
    subject.driver.prepare(window, input, foreground, call);

  /** Delivers as the engine does. Resolves to the driver's measurements, having checked that it marked the input as sent. */
  const deliver = (input: Input, foreground = false) =>
    inCall(async (call) => {
      const delivery = await prepare(input, call, foreground);
      try {
        expect(delivery.foreground ?? false, "the foreground").toBe(foreground);
        await delivery.ready?.(call);
        await delivery.send(call);
        expect(call.sent).toBe(true);
        await delivery.trace?.idle(3_000, call);
        await read();
        return [...(delivery.trace?.measurements() ?? []), ...((await delivery.measure?.(call)) ?? [])];
      } finally {
        await inCall(async (own) => delivery.release?.(own));
      }
    });

  beforeAll(async () => {
    subject = await start();
    await vi.waitFor(
      async () => {
        [window] = await inCall((call) => subject.driver.windows(subject.app, call));
        if (!(await control(subject.names.button))) throw new Error("the app does not show its button");
      },
      { timeout: 60_000, interval: 100 },
    );
  });
  afterAll(async () => {
    await subject?.driver.dispose();
    await subject?.stop();
  });

  test("lists windows with ids that are unique and stay", async () => {
    const ids = async () => (await inCall((call) => subject.driver.windows(subject.app, call))).map(({ id }) => id);
    const first = await ids();
    expect([new Set(first).size, await ids()]).toEqual([first.length, first]);
    expect(window.app).toMatchObject({ id: subject.app.id, running: true });
  });

  test("does nothing for an app or an address that is not its own", async () => {
    await inCall(async (call) => {
      expect(await subject.driver.locate("no such app 4711", call)).toBeUndefined();
      expect(await subject.driver.windows(STRANGER, call)).toEqual([]);
      expect(await subject.driver.install?.(undefined, "/tmp/notes.txt", false, call)).toBeUndefined();
      expect(call.sent).toBe(false);
    });
  });

  test("gives unique keys and roles that a target can name, and leaves out flags that do not hold", async () => {
    const nodes = await read({ scope: "all" });
    expect(new Set(nodes.map(({ key }) => key)).size).toBe(nodes.length);
    for (const node of nodes) {
      expect(parseTarget(node.role), node.role).toMatchObject({ steps: [{ role: node.role }] });
      expect(typeof node.name).toBe("string");
      expect(FLAGS.split(" ").filter((flag) => node[flag] !== undefined && node[flag] !== true)).toEqual([]);
    }
  });

  test("describes each kind of control in the same words", async () => {
    const [nodes, { names }] = [await read(), subject];
    expect(pick(nodes, names.button).role).toBe("button");
    expect(pick(nodes, names.button).disabled).toBeUndefined();
    expect(pick(nodes, names.disabled)).toMatchObject({ role: "button", disabled: true });
    expect(pick(nodes, "Name")).toMatchObject({ role: "textbox", editable: true });
    expect(pick(nodes, names.password)).toMatchObject({ role: "textbox", editable: true, password: true });
    expect(pick(nodes, names.toggle)).toMatchObject({
      role: expect.stringMatching(/^(checkbox|switch)$/),
      checked: false,
    });
  });

  test("marks a tree that it cut, and reaches what is sought out of view", async () => {
    const [whole, cut] = [await read(), await read({ limit: 3 })];
    expect(cut.length === whole.length || cut.some(({ more }) => more)).toBe(true);
    const name = subject.far ?? subject.names.toggle;
    const found = (await read({ seek: { texts: [name], thorough: true } })).find((node) => node.name === name);
    expect(found).toBeDefined();
    expect(whole.some(({ key }) => key === found.key)).toBe(!subject.far);
    expect((await read({ seek: { keys: [found.key] } })).map(({ key }) => key)).toContain(found.key);
  });

  test("gives bounds, a hit test and a picture that agree", async () => {
    const button = await control(subject.names.button, { bounds: true });
    const point = centre(button.bounds);
    const hit = (await read({ seek: { point } })).findLast((node) => node.hit);
    expect([...walk(button)].map(({ key }) => key)).toContain(hit?.key);
    const capturing = inCall((call) => subject.driver.capture(window, call));
    if (subject.withoutPictures) return expect(capturing).rejects.toMatchObject({ code: "unavailable" });
    const { pixels, area } = await capturing;
    const { width, height } = "width" in pixels ? pixels : await sharp(pixels.data).metadata();
    expect(contains(area, point)).toBe(true);
    expect(width / area.width).toBeCloseTo(height / area.height, 1);
  });

  test("has CSS, or says that it has none", async () => {
    const hits = read({ seek: { css: "button" } }).then((nodes) => nodes.filter(({ hit }) => hit).length);
    expect(await hits.catch((error) => error.code)).toBe(subject.css ? 2 : "unsupported");
  });

  test("touches nothing in preparing, sends nothing once the call has ended, and sends a click once", async () => {
    const input = click(await control(subject.names.button));
    const call = new Call(30_000);
    const delivery = await prepare(input, call);
    await delivery.ready?.(call);
    call.end();
    await expect(delivery.send(call)).rejects.toBeInstanceOf(Problem);
    await inCall(async (own) => delivery.release?.(own));
    expect([call.sent, delivery.route !== "", delivery.latency >= 0]).toEqual([false, true, true]);
    await deliver(input);
    // The app takes input in order, so once this has arrived a second click would have too.
    await deliver({ kind: "type", node: await control("Name"), text: "after", mode: "replace" });
    await expect.poll(subject.truth).toMatchObject({ text: "after", presses: 1 });
  });

  test("types literally, in place of the text or after it, and reads it back", async () => {
    const text = `it's "$(a)" %s; <b>&amp;\\`;
    await deliver({ kind: "type", node: await control("Name"), text, mode: "replace" });
    await expect.poll(subject.truth).toMatchObject({ text });
    await deliver({ kind: "type", node: await control("Name"), text: " -z", mode: "append" });
    await expect.poll(subject.truth).toMatchObject({ text: `${text} -z` });
    await expect.poll(() => control("Name", { fresh: true })).toMatchObject({ value: `${text} -z` });
  });

  test("delivers text beyond ASCII whole, or refuses it before sending", async () => {
    const input: Input = { kind: "type", node: await control("Name"), text: "Grüße Мир 你好 🙂", mode: "replace" };
    const before = await subject.truth();
    const refusal = await inCall(async (call) => (await prepare(input, call)).release?.(call)).catch((error) => error);
    if (refusal) expect(refusal.code).toMatch(/^(unsupported|needs-foreground)$/);
    else await deliver(input);
    await expect.poll(subject.truth).toMatchObject({ text: refusal ? before.text : input.text });
  });

  test("toggles, and keeps the keys of its controls through the change", async () => {
    const keys = async () => {
      const nodes = await read({ fresh: true });
      return ["Name", ...Object.values(subject.names)].map((name) => pick(nodes, name).key);
    };
    const before = await keys();
    const input: Input = { kind: "toggle", node: await control(subject.names.toggle), checked: true };
    if (subject.togglesByPointer) await expect(deliver(input)).rejects.toMatchObject({ code: "needs-foreground" });
    await deliver(input, subject.togglesByPointer);
    await expect.poll(subject.truth).toMatchObject({ checked: true });
    await expect.poll(() => control(subject.names.toggle, { fresh: true })).toMatchObject({ checked: true });
    expect(await keys()).toEqual(before);
  });

  test("lets no password out, in a tree or in its measurements", async () => {
    const node = await control(subject.names.password);
    const measurements = await deliver({ kind: "type", node, text: "marker-4711", mode: "replace" });
    const nodes = await read({ scope: "all", fresh: true, seek: { texts: ["marker"] } });
    expect(pick(nodes, subject.names.password).value).toBeUndefined();
    expect(JSON.stringify([measurements, nodes[0]])).not.toContain("marker");
  });

  test("refuses input for an element that it never gave out", async () => {
    const { presses } = await subject.truth();
    const button = await control(subject.names.button);
    await inCall(async (call) => {
      const attempt = async () => {
        const delivery = await prepare(click({ ...button, key: `${button.key}99999` }), call);
        await Promise.resolve(delivery.ready?.(call)).finally(() => delivery.release?.(call));
      };
      await expect(attempt()).rejects.toMatchObject({ code: "stale" });
      expect(call.sent).toBe(false);
    });
    expect(await subject.truth()).toMatchObject({ presses });
  });

  test("diagnoses itself", async () => {
    const diagnoses = await inCall((call) => subject.driver.diagnose(call));
    expect(diagnoses).not.toEqual([]);
    for (const { name, status, detail } of diagnoses) {
      expect([name, status, detail].join("|")).toMatch(/^.+\|(ok|failed|absent)\|.+/);
    }
    expect(subject.driver.name).toMatch(/^[a-z]+$/);
  });
});
