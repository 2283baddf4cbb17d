// The X11 half of the floors.
import { promisify } from "node:util";
import sharp from "sharp";
import x11 from "x11";
import { until } from "../race.ts";

export interface RawWindow {
  id: number;
  pid?: number;
  x: number;
  y: number;
  width: number;
  height: number;
}

const Z_PIXMAP = 2;
const INPUT_ONLY = 2;
/** In a message to the window manager: it comes from a pager, which acts for the user. */
const PAGER = 2;

export async function startX(stack: AsyncDisposableStack) {
  const display = await promisify(x11.createClient)();
  const X = display.client;
  const { root, pixel_width: width, pixel_height: height } = display.screen[0];
  stack.defer(() => X.terminate());
  // A window may go while it is asked about. The request rejects, and the client also emits this.
  X.on("error", () => {});
  const request = (name: string, ...args: unknown[]): Promise<any> => promisify(X[name].bind(X))(...args);
  const atom = (name: string): Promise<number> => request("InternAtom", false, name);
  const bytes = async (window: number, property: string): Promise<Buffer> =>
    (await request("GetProperty", 0, window, await atom(property), 0, 0, 1000)).data;
  async function numbers(window: number, property: string): Promise<number[]> {
    const data = await bytes(window, property);
    return Array.from({ length: data.length / 4 }, (_, index) => data.readUInt32LE(index * 4));
  }

  async function describe(id: number): Promise<RawWindow> {
    const [[pid], { width, height }, { destX, destY }] = await Promise.all([
      numbers(id, "_NET_WM_PID"),
      request("GetGeometry", id),
      request("TranslateCoordinates", id, root, 0, 0),
    ]);
    return { id, pid, x: destX, y: destY, width, height };
  }

  async function windows(): Promise<RawWindow[]> {
    const all = await Promise.allSettled((await numbers(root, "_NET_CLIENT_LIST")).map(describe));
    return all.flatMap((one) => (one.status === "fulfilled" ? [one.value] : []));
  }

  const test = await request("require", "xtest");
  const { min_keycode: firstCode, max_keycode: lastCode } = display;
  const keyboard: number[][] = await request("GetKeyboardMapping", firstCode, lastCode - firstCode);

  const own = X.AllocID();
  X.CreateWindow(own, root, 0, 0, 1, 1, 0, 0, INPUT_ONLY, 0, {});
  const [clipboard, utf8, targets] = await Promise.all(["CLIPBOARD", "UTF8_STRING", "TARGETS"].map(atom));
  let copied = "";
  let onPaste = (): void => {};
  X.on("event", ({ name, requestor, selection, target, property, time }: any) => {
    if (name === "SelectionNotify") onPaste();
    if (name !== "SelectionRequest") return;
    if (target === targets) X.ChangeProperty(0, requestor, property, X.atoms.ATOM, 32, [utf8]);
    else X.ChangeProperty(0, requestor, property, utf8, 8, Buffer.from(copied));
    X.SendEvent(requestor, 0, 0, { name: "SelectionNotify", time, requestor, selection, target, property });
  });

  return {
    screen: { id: root, x: 0, y: 0, width, height } as RawWindow,
    windows,
    title: async ({ id }: RawWindow): Promise<string> => String(await bytes(id, "_NET_WM_NAME")),
    async activate({ id }: RawWindow): Promise<void> {
      X.SendClientMessage(root, id, await atom("_NET_ACTIVE_WINDOW"), 32, [PAGER, 0, 0]);
      await until("the focus", async () => (await numbers(root, "_NET_ACTIVE_WINDOW"))[0] === id);
    },
    resize: ({ id, height }: RawWindow, width: number): void => X.ResizeWindow(id, width, height),
    move: ({ x, y }: { x: number; y: number }): void => test.FakeInput(test.MotionNotify, 0, 0, root, x, y),
    button: (down: boolean): void => test.FakeInput(down ? test.ButtonPress : test.ButtonRelease, 1, 0, root, 0, 0),
    /** Presses the key that gives this keysym without Shift. */
    key(keysym: number): void {
      const code = firstCode + keyboard.findIndex(([plain]) => plain === keysym);
      for (const type of [test.KeyPress, test.KeyRelease]) test.FakeInput(type, code, 0, root, 0, 0);
    },
    async copy(text: string): Promise<void> {
      copied = text;
      X.SetSelectionOwner(own, clipboard, 0);
      await request("GetSelectionOwner", clipboard);
    },
    async paste(): Promise<string> {
      await new Promise<void>((resolve) => {
        onPaste = resolve;
        X.ConvertSelection(own, clipboard, utf8, clipboard, 0);
      });
      return String(await bytes(own, "CLIPBOARD"));
    },
    /** Captures and encodes to Deskhand's default size and quality. */
    async picture({ id, width, height }: RawWindow): Promise<Buffer> {
      const { data } = await request("GetImage", Z_PIXMAP, id, 0, 0, width, height, 0xffffffff);
      // Red and blue stay swapped, and the unused fourth byte is dropped before it can count as transparency.
      const rgb = await sharp(data, { raw: { width, height, channels: 4 } })
        .removeAlpha()
        .raw()
        .toBuffer();
      return sharp(rgb, { raw: { width, height, channels: 3 } })
        .resize({ width: 1280, withoutEnlargement: true })
        .jpeg({ quality: 70 })
        .toBuffer();
    },
  };
}
