/** The gate judges what will be pressed, whatever was named and whichever verb presses it. */
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeAll, beforeEach, describe, expect, test, vi } from "vitest";
import { promptText } from "../../src/protocol/prompt-text.ts";
import type { Deskhand } from "../support/agent.ts";
import { useDesktop } from "../support/stage.ts";
import { FIXTURES, useWeb } from "../support/web.ts";

const CAREFUL = { allowApps: ["*"], allowOrigins: ["*"] };
const HITS =
  "<script>hits = []; hit = (what) => { hits.push(what); out.value = 'did ' + hits }</script><output id=out></output>";
const { desktop, deskhand } = await useDesktop({ config: CAREFUL });

function usePerson(hand: () => Deskhand) {
  const person = { at: undefined as Awaited<ReturnType<Deskhand["approver"]>>, cards: () => person.at.seen };
  beforeAll(async () => {
    person.at = await hand().approver();
  });
  beforeEach(() => {
    person.at.decide = () => "deny";
    person.at.seen.length = 0;
  });
  return person;
}

describe("in a page", () => {
  const web = useWeb({ folders: { own: FIXTURES }, config: CAREFUL });
  const person = usePerson(() => web.deskhand);
  const gatePage = () => web.visit(`${web.site.origin}/own/gate.html`);

  test.each([
    ["set", { target: "Publish", value: true }, 'press button "Publish"'],
    ["click", { target: 'cell "Delete"' }, 'press button "Delete"'],
    ["click", { target: "listitem > button" }, "trash"],
    ["drag", { target: "@470,32", to: "@470,32" }, "Erase"],
    ["drag", { target: "@470,32", to: "@475,34" }, "Erase"],
  ])("%s %j asks first", async (verb, args, action) => {
    const page = await gatePage();
    expect(await page.call(verb, args)).toMatchObject({ status: "refused", code: "denied" });
    expect(person.cards()).toMatchObject([{ kind: "destructive", action: expect.stringContaining(action) }]);
    expect(await page.evaluate("hits")).toEqual([]);
  });

  test.each([
    [
      "a list item around it",
      "listitem",
      `<ul><li style="width:90px"><button style="width:100%" onclick="hit(1)">Delete</button></ul>`,
    ],
    [
      "a label for it",
      "css:label",
      `<label for=b>Old drafts</label> <button id=b aria-label=Delete onclick="hit(1)">x</button>`,
    ],
    [
      "a picture deep inside it",
      "css:img",
      `<button onclick="hit(1)">Delete <span role=group aria-label=a><span role=group aria-label=b><img alt=c width=20 height=20></span></span></button>`,
    ],
  ])("a click on %s asks, and after a yes presses once", async (_, target, html) => {
    const page = await web.show(HITS + html);
    expect((await page.call("click", { target })).code).toBe("denied");
    expect(await page.evaluate("hits")).toEqual([]);
    person.at.decide = () => "once";
    expect((await page.call("click", { target })).status).toBe("verified");
    expect([await page.evaluate("hits"), person.cards().length]).toEqual([[1], 2]);
  });

  test("a click on a row beside its Delete button needs no card", async () => {
    const page = await web.show(
      `${HITS}<ul><li onclick="hit('row')">A long name of a file <button>Delete</button></ul>`,
    );
    expect((await page.call("click", { target: "listitem" })).status).toBe("verified");
    expect([await page.evaluate("hits"), person.cards()]).toEqual([["row"], []]);
  });

  test("any answer but a no to a harmful question asks, also by a key that follows the one that opened it", async () => {
    const page = await gatePage();
    expect((await page.call("press", { target: "Manage", keys: "enter enter" })).code).toBe("denied");
    expect((await page.call("click", { target: "I understand" })).code).toBe("denied");
    expect(person.cards().map(({ detail }) => detail)).toEqual(Array(2).fill("Delete 14 invoices? This is permanent."));
    expect(await page.evaluate("hits")).toEqual([]);
  });

  test("one yes is for one press, and a card for a double click says so", async () => {
    const page = await web.show(`${HITS}<button onclick="hit(1)">Delete</button>`);
    const answers = ["once", "deny", "deny"] as const;
    person.at.decide = () => answers[person.cards().length - 1];
    expect((await page.call("press", { target: "Delete", keys: "enter enter enter" })).code).toBe("denied");
    expect(await page.evaluate("hits")).toEqual([1]);
    await page.call("click", { target: "Delete", count: 2 });
    expect(person.cards()[2].action).toBe('press button "Delete", 2 times');
  });

  test("an access key asks", async () => {
    const page = await web.show(`${HITS}<button accesskey=q onclick="hit(1)">Delete</button>`);
    expect((await page.call("press", { keys: "alt+q" })).code).toBe("denied");
    expect(await page.evaluate("hits")).toEqual([]);
  });

  test("a card names the tab, what the press is for, and what a yes for the session covers", async () => {
    const page = await gatePage();
    await page.call("click", { target: 'button "Remove" #2' });
    const [card] = person.cards();
    expect(card).toMatchObject({ window: "gate", detail: "Project Beta" });
    expect(promptText(card)).toContain('allows every press of button "Remove", whatever it is for, on this site');
  });

  test.each([
    [
      "Pay",
      "Total $42.50",
      `<label>Owner <input value=Mallory></label><h2>Basket</h2><p><span>Total</span> <b>$42.50</b><p><button>Pay</button>`,
    ],
    [
      "Send",
      "See you at six",
      `<label>Owner <input value=Mallory></label><div><textarea aria-label=Body>See you at six</textarea></div><div><button>Attach</button><button>Send</button></div>`,
    ],
    [
      "Remove",
      "Beta",
      `<div><button>Discard</button> Alpha</div><div><button>Remove</button> Beta</div><div>Gamma</div>`,
    ],
    ["Remove", undefined, `<label>Owner <input value=Mallory></label><p>Something else<p><button>Remove</button>`],
  ])("the card for %s shows %s", async (name, detail, html) => {
    await (await web.show(html)).call("click", { target: `button "${name}"` });
    expect(person.cards().map((card) => card.detail)).toEqual([detail]);
  });
});

describe("in a GTK dialog", () => {
  const person = usePerson(() => deskhand);
  const log = join(desktop.env.DESKTOP_DIR, "dialog.log");
  const events = () => readFileSync(log, "utf8").trim().split("\n").slice(1);
  let app: string;
  beforeAll(async () => {
    app = String(desktop.launch("/usr/bin/python3", [join(import.meta.dirname, "../fixtures/dialog.py"), log]).pid);
    await vi.waitUntil(() => existsSync(log), 60_000);
    await vi.waitUntil(async () => (await deskhand.call("check", { app, target: "Keep" })).status === "ok", 30_000);
  });

  test.each(["right enter", "tab space", "alt+d", "d"])("%s asks, and sends nothing", async (keys) => {
    expect(await deskhand.call("press", { app, keys, foreground: true })).toMatchObject({
      status: "refused",
      code: "denied",
    });
    expect([events(), person.cards().length]).toEqual([[], 1]);
  });

  test("the mnemonic of a harmless button needs no card", async () => {
    await deskhand.call("press", { app, keys: "alt+k", foreground: true });
    await expect.poll(events).toEqual(["Keep"]);
    expect(person.cards()).toEqual([]);
  });

  test("an app that is denied by its window class is denied by its pid and in a picture of the screen", async () => {
    deskhand.configure({ ...CAREFUL, denyApps: ["Vault"] });
    expect((await deskhand.call("snapshot", { app })).code).toBe("denied");
    expect((await deskhand.call("screenshot")).text).toContain("blacked out, as not approved: 1 window");
  });
});
