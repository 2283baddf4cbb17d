/** Borrows a simulator's pasteboard, which is its only way to take text that no US key gives. */
import { Problem } from "../../../src/protocol/errors.ts";
import { type Call, withCall } from "../../call.ts";
import { unsupported } from "../common/phone/phone.ts";
import type { Simctl } from "./simctl.ts";

const RESTORE_MS = 10_000;
/** Without a locale, as under launchd, the pasteboard's tools take their input for Mac Roman. */
const UTF8 = { LC_ALL: "en_US.UTF-8" };
const TYPE = /\b(?:public|com|org|net)\.[\w.-]+/g;
/** Plain text in its encodings, and the system's own marks. */
const RESTORABLE = /text$|^com\.apple\..*(?:pboard|pasteboardd)/i;

export class Pasteboard {
  readonly #simctl: Simctl;
  readonly #udid: string;
  /** Simulator.app copies the device's pasteboard to the Mac's, so both are at stake. */
  readonly #places: string[];

  constructor(simctl: Simctl, udid: string) {
    this.#simctl = simctl;
    this.#udid = udid;
    this.#places = [udid, "host"];
  }

  /** simctl can put back only plain text. */
  async requireRestorable(call: Call): Promise<void> {
    const listings = await Promise.all(this.#places.map((place) => this.#simctl.must(["pbinfo", place], call)));
    const types = listings.flatMap(({ stdout }) => stdout.toString().match(TYPE) ?? []);
    if (types.every((type) => RESTORABLE.test(type))) return;
    throw unsupported(
      "text beyond ASCII is pasted, and the clipboard holds more than plain text, which could not be put back",
      "Ask the user to copy some plain text, then try again.",
    );
  }

  /** Holds `text` while `paste` runs. What the user copies meanwhile stays. */
  async holding(text: string, call: Call, paste: () => Promise<void>): Promise<void> {
    const before = await this.#readAll(call);
    try {
      await this.#write(this.#udid, text, call);
      // Device Hub's shared clipboard can undo the copy, and the user's own text would then go into the app.
      if ((await this.#read(this.#udid, call)) !== text) {
        throw new Problem("unavailable", "the simulator's clipboard did not take the text, so nothing was pasted", {
          next: "Ask the user to switch off Use Shared Clipboard in Device Hub.",
        });
      }
      await paste();
    } finally {
      await withCall(RESTORE_MS, async (restoring) => {
        const now = await this.#readAll(restoring);
        // Writing the device's changes the Mac's, so each is read again when its turn comes.
        for (const [index, place] of this.#places.entries()) {
          const wanted = (now[index] === text ? before[index] : now[index]) ?? "";
          if ((await this.#read(place, restoring)) !== wanted) await this.#write(place, wanted, restoring);
        }
      });
    }
  }

  #readAll(call: Call): Promise<string[]> {
    return Promise.all(this.#places.map((place) => this.#read(place, call)));
  }

  #read(place: string, call: Call): Promise<string> {
    return this.#simctl.text(["pbpaste", place], call, { env: UTF8 });
  }

  async #write(place: string, stdin: string, call: Call): Promise<void> {
    await this.#simctl.must(["pbcopy", place], call, { stdin, env: UTF8 });
  }
}
