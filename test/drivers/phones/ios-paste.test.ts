/** Text beyond ASCII in a simulator, through MCP. */
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { type Deskhand, OPEN, startDeskhand } from "../../support/agent.ts";
import { startIos } from "./standin/ios.ts";

const TEXT = "Zoë 你好 '🙂";
const COPIED = ["on the device", "Error: copied on the Mac\n"];

let device: Awaited<ReturnType<typeof startIos>>;
let deskhand: Deskhand;
const type = async (target: string) => (await deskhand.call("type", { app: device.id, target, text: TEXT })).text;
const pasteboards = () => Object.values(device.system.pasteboards);
const copied = () => pasteboards().map(({ text }) => text);

beforeAll(async () => {
  device = await startIos("axe");
  deskhand = await startDeskhand({ config: OPEN });
});
beforeEach(() => {
  device.reset();
  for (const [index, pasteboard] of pasteboards().entries()) pasteboard.text = COPIED[index];
});
afterAll(async () => {
  await deskhand?.stop();
  device.stop();
});

test("it arrives whole in an app that is slow to paste, and both clipboards are put back", async () => {
  device.phone.values.name = "Ann";
  device.system.pasteLag = 1;
  expect(await type("Name")).toMatch(/^verified/);
  expect([device.phone.values.name, copied()]).toEqual([TEXT, COPIED]);
});

test("what the user copies meanwhile stays", async () => {
  device.system.before.axe = ([command]) => {
    if (command === "key-combo") device.system.pasteboards.host = { text: "newer", types: [] };
    return undefined;
  };
  expect(await type("Name")).toMatch(/^verified/);
  expect(copied()[1]).toBe("newer");
});

test.each(["public.png", "org.nspasteboard.ConcealedType"])("a clipboard with %s is left alone", async (held) => {
  device.system.pasteboards.host.types.push(held);
  expect(await type("Name")).toMatch(/^refused.*could not be put back/);
  expect([device.phone.focus, device.runs.filter((run) => /pbcopy|pbpaste/.test(run[2]))]).toEqual([undefined, []]);
});

test("the user's own text is not pasted when the copy does not take", async () => {
  device.system.sharedClipboard = true;
  expect(await type("Name")).toMatch(/^unverified.*nothing was pasted/);
  expect([device.phone.values.name, copied()]).toEqual(["", COPIED]);
});
