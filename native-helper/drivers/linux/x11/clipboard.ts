/** The CLIPBOARD selection. X keeps no clipboard: the owner of the selection hands out its text on request. */
import type { XEvent } from "x11";
import { Problem } from "../../../../src/protocol/errors.ts";
import { LIMITS } from "../../../../src/protocol/limits.ts";
import type { Call } from "../../../call.ts";
import type { Property, Server } from "./server.ts";
import { createWindow } from "./windows.ts";

const NEW_VALUE = 0;
const OWNER_SET = 1;
const ANSWER_MS = 3000;
const TRANSFER = "DESKHAND_SELECTION";
/** Bytes in one request, which the core protocol limits to 256 KB. */
const PIECE = 200_000;
const [REPLACE, APPEND] = [0, 2];

function silence(): Problem {
  return new Problem("timeout", "the app that holds the clipboard does not answer");
}

/** A long text comes in pieces: each is sent once the last was deleted, and an empty one ends it. */
async function readPieces(x: Server, window: number, call: Call): Promise<Property> {
  const atom = await x.atom(TRANSFER);
  const pieces: Buffer[] = [];
  for (let size = 0; size <= 4 * LIMITS.text; ) {
    const written = (event: XEvent): boolean =>
      event.name === "PropertyNotify" && event.wid === window && event.state === NEW_VALUE;
    const arrived = await x.expect(written, () => x.core.send("DeleteProperty", window, atom), ANSWER_MS, call);
    const piece = arrived && (await x.property(window, TRANSFER));
    if (!piece) throw silence();
    if (piece.data.length === 0) return { type: piece.type, data: Buffer.concat(pieces) };
    pieces.push(piece.data);
    size += piece.data.length;
  }
  throw new Problem("too-large", `the clipboard holds more than ${LIMITS.text} characters`);
}

async function convert(x: Server, window: number, target: string, call: Call): Promise<Property | undefined> {
  const atoms = await Promise.all(["CLIPBOARD", target, TRANSFER].map((name) => x.atom(name)));
  const answered = (event: XEvent): boolean => event.name === "SelectionNotify" && event.requestor === window;
  const answer = await x.expect(answered, () => x.core.send("ConvertSelection", window, ...atoms, 0), ANSWER_MS, call);
  if (!answer) throw silence();
  const property = answer.property ? await x.property(window, TRANSFER) : undefined;
  return property?.type === (await x.atom("INCR")) ? readPieces(x, window, call) : property;
}

export class Clipboard {
  readonly #x: Server;
  #window: number | undefined;
  #text: string | undefined;

  constructor(x: Server) {
    this.#x = x;
  }

  /** What we wrote would be lost if we left now. */
  get held(): boolean {
    return this.#x.open && this.#text !== undefined;
  }

  async read(call: Call): Promise<string> {
    const x = this.#x;
    const window = createWindow(x);
    try {
      if (
        await convert(x, window, "x-kde-passwordManagerHint", call).then((hint) => hint?.data.toString() === "secret")
      ) {
        throw new Problem("denied", "the clipboard holds a password from a password manager");
      }
      const property = (await convert(x, window, "UTF8_STRING", call)) ?? (await convert(x, window, "STRING", call));
      return property ? await x.decode(property) : "";
    } finally {
      if (x.open) x.core.send("DestroyWindow", window);
    }
  }

  async write(text: string, call: Call): Promise<void> {
    const x = this.#x;
    const clipboard = await x.atom("CLIPBOARD");
    if (this.#window === undefined) {
      this.#window = createWindow(x);
      x.listen((event) => {
        if (event.name === "SelectionClear") this.#text = undefined;
        if (event.name === "SelectionRequest") this.#answer(event).catch(() => {});
      });
    }
    call.markSent();
    x.core.send("SetSelectionOwner", this.#window, clipboard, 0);
    await x.sync();
    this.#text = text;
  }

  async watch(listener: (owner: number) => void): Promise<() => void> {
    const x = this.#x;
    const [fixes, clipboard] = await Promise.all([x.extension("fixes"), x.atom("CLIPBOARD")]);
    const window = createWindow(x);
    fixes?.send("SelectSelectionInput", window, clipboard, OWNER_SET);
    const stop = x.listen((event) => event.window === window && event.owner && listener(event.owner));
    return () => {
      stop();
      if (x.open) x.core.send("DestroyWindow", window);
    };
  }

  async #answer({ requestor, selection, target = 0, property: asked, time }: XEvent): Promise<void> {
    const x = this.#x;
    const names = ["ATOM", "TARGETS", "UTF8_STRING", "text/plain;charset=utf-8"];
    const [atomType, targets, ...texts] = await Promise.all(names.map((name) => x.atom(name)));
    let property = asked || target;
    if (target === targets)
      x.core.send("ChangeProperty", REPLACE, requestor, property, atomType, 32, [targets, ...texts]);
    else if (texts.includes(target) && this.#text !== undefined) {
      const bytes = Buffer.from(this.#text);
      for (let at = 0; at === 0 || at < bytes.length; at += PIECE) {
        x.core.send(
          "ChangeProperty",
          at ? APPEND : REPLACE,
          requestor,
          property,
          target,
          8,
          bytes.subarray(at, at + PIECE),
        );
      }
    } else property = 0;
    x.core.send("SendEvent", requestor, 0, 0, {
      name: "SelectionNotify",
      time,
      requestor,
      selection,
      target,
      property,
    });
  }
}
