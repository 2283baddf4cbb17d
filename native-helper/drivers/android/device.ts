import { Problem } from "../../../src/protocol/errors.ts";
import type { Rect } from "../../../src/protocol/node.ts";
import { quote } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import {
  type Front,
  findPng,
  isAscii,
  type Phone,
  rootSketch,
  type Screen,
  type Sender,
  type Stroke,
} from "../common/phone/phone.ts";
import { requireSameApps, Screens } from "../common/phone/screens.ts";
import { excerpt, printed, type RunOptions } from "../common/phone/tool.ts";
import type { Capture, Input, Window } from "../driver.ts";
import type { Adb } from "./adb.ts";
import { DumpTimer, TOAST_MARK } from "./dump.ts";
import { guestOf } from "./guests.ts";
import { parseHierarchy } from "./hierarchy.ts";
import { commandsFor } from "./input.ts";
import { KEYBOARDS_COMMAND, type Keyboards, parseKeyboards } from "./input-method.ts";
import { recordsIn, TOAST_QUEUE_COMMAND, toastsIn, toastTextsIn } from "./overlays.ts";
import { parseStatus, STATUS_COMMAND, type Status } from "./status.ts";

/** While one window gives way to another there is none to dump. */
const DUMP_ATTEMPTS = 3;

/** One device that hangs must not hold up the list. */
const STATE_MS = 6_000;
/** A call that has just located the device lists its window from the same answer. */
const LOCATED_MS = 100;

const DUMP_FAILURES: [RegExp, string, string][] = [
  [/null root node/, "no window on the device could be read", "Try again, or take a screenshot."],
  [
    /already registered|^Killed/m,
    "another tool is reading the device's screen",
    "Ask the user to end Appium, Maestro or the UI test that is running.",
  ],
];

export function hasConsole(serial: string): boolean {
  return /^emulator-\d+$/.test(serial);
}

/** One phone or emulator. */
export class Device implements Phone {
  readonly route = "adb input";
  /** A dump waits by itself until the screen has been still for a second. */
  readonly latency = 50;
  readonly reportsFocus = true;
  readonly screens = new Screens();
  readonly serial: string;
  /** The packages whose screens have been read. */
  readonly seen = new Set<string>();
  /** It was told to shut down, so its going is no accident. */
  leaving = false;
  readonly #adb: Adb;
  readonly #dumps = new DumpTimer();
  /** Input has been sent since the last dump. */
  #hasSent = false;
  #keyboards: Keyboards | undefined;
  #status: Status | undefined;
  #located: { call: Call; at: number; status: Status } | undefined;

  constructor(adb: Adb, serial: string) {
    this.#adb = adb;
    this.serial = serial;
  }

  get emulator(): boolean {
    return hasConsole(this.serial) || !!this.#status?.virtual;
  }

  shell(line: string, call: Call, options?: RunOptions): Promise<string> {
    if (options?.sends) this.#hasSent = true;
    return this.#adb.shell(this.serial, line, call, options);
  }

  async status(call: Call): Promise<Status> {
    call.step("asking the device for its state");
    return this.#parseStatus(await this.shell(STATUS_COMMAND, call), call);
  }

  /** What keeps it from being used, in a word or two. */
  async trouble(call: Call): Promise<string | undefined> {
    const status = await call.within(STATE_MS, (part) => this.status(part)).catch(() => undefined);
    if (!status) return "not responding";
    this.#located = { call, at: performance.now(), status };
    return !status.booted ? "booting" : status.asleep ? "screen off" : status.locked ? "locked" : undefined;
  }

  /** Throws unless Android is up, awake and unlocked. */
  requireUsable({ booted, asleep, locked }: Status): void {
    const unusable = (what: string, next: string): Problem =>
      new Problem("unavailable", `the device ${quote(this.serial)} ${what}`, { next });
    if (!booted) throw unusable("is still booting", "Use open to wait for it.");
    if (asleep) throw unusable("has its screen off", "Use open to wake it.");
    if (locked) throw unusable("is locked", "Ask the user to unlock it.");
  }

  async glance(call: Call): Promise<Front | undefined> {
    const located = this.#located;
    this.#located = undefined;
    const recent = located?.call === call && performance.now() - located.at < LOCATED_MS;
    const status = recent ? located.status : await this.status(call);
    this.requireUsable(status);
    const { owner, area } = status;
    return owner && area ? this.#front(owner, area, status) : undefined;
  }

  async look(call: Call): Promise<Screen> {
    for (let attempt = 1; ; attempt++) {
      const [line, started] = [this.#dumps.command(this.#hasSent), performance.now()];
      const output = printed(await this.#adb.on(this.serial, ["exec-out", line], call));
      this.#hasSent = false;
      // What the screen says must not be taken for what the system says.
      const [rest = "", early = ""] = output
        .replace(/^.*<\/hierarchy>/s, "")
        .replace(/<hierarchy.*/s, "")
        .split(TOAST_MARK);
      const status = await this.#parseStatus(rest, call);
      this.requireUsable(status);
      const dump = parseHierarchy(output);
      const moving = this.#dumps.ended(rest, dump !== undefined, performance.now() - started);
      if (dump) {
        const area = status.area ?? dump.nodes[0]?.bounds ?? { x: 0, y: 0, width: 0, height: 0 };
        const toasts = await this.#toasts(dump.owner, status, early, call);
        const root = rootSketch(dump.owner, area, dump.nodes);
        if (toasts) root.unsearched = "toast";
        this.seen.add(dump.owner);
        return { ...this.#front(dump.owner, area, status), scope: `${dump.owner} ${status.focus}`, root, toasts };
      }
      if (moving) {
        throw new Problem("unavailable", "the screen never stood still long enough to be read", {
          next: "Take a screenshot instead.",
        });
      }
      if (attempt < DUMP_ATTEMPTS && rest.includes("null root node")) continue;
      const [, what, next] = DUMP_FAILURES.find(([pattern]) => pattern.test(rest)) ?? [];
      throw new Problem("unavailable", what ?? `uiautomator failed: ${excerpt(rest.split("\n")[0] ?? "")}`, { next });
    }
  }

  /** A dump holds only the active window. `early` is what the system said of toasts while the dump was being taken. */
  async #toasts(owner: string, status: Status, early: string, call: Call): Promise<string[] | undefined> {
    const showing = status.toasts.includes(owner);
    const late = showing ? printed(await this.#adb.on(this.serial, ["exec-out", TOAST_QUEUE_COMMAND], call)) : "";
    const texts = toastTextsIn(`${early}\n${late}`, owner);
    return showing || texts.length > 0 || toastsIn(recordsIn(early)).includes(owner) ? texts : undefined;
  }

  /** Looks for an input method, if the input has characters that no key gives. */
  async prepareKeys(input: Input & { kind: "type" | "press" }, call: Call): Promise<void> {
    const text = input.kind === "type" ? input.text : input.chords.map(({ key }) => key).join("");
    if (!isAscii(text)) this.#keyboards = parseKeyboards(await this.shell(KEYBOARDS_COMMAND, call));
  }

  compile(stroke: Stroke): Sender {
    const lines = commandsFor(stroke, this.#status?.sdk ?? 0, this.#keyboards);
    return async (call) => {
      for (const line of lines) await this.input(line, call, stroke.kind === "text");
    };
  }

  /** `input` is silent when it works, and may exit with 0 when it does not. */
  async input(line: string, call: Call, secret = false): Promise<void> {
    const said = await this.shell(line, call, { sends: true, finishes: true });
    if (said.includes("INJECT_EVENTS")) {
      throw new Problem("permission", "the device forbids input over adb: its USB debugging security setting is off");
    }
    if (!/error|exception|usage:|not found|killed|aborted/i.test(said)) return;
    const words = secret ? (/\w*(?:Exception|Error)/.exec(said)?.[0] ?? "an error") : said;
    throw new Problem("unavailable", `the device's input command reported ${excerpt(words)}`);
  }

  async capture(window: Window, call: Call): Promise<Capture> {
    call.step("taking the device's screenshot");
    // A foldable has two panels, and screencap may otherwise pick the dark one.
    const viewports = await this.shell(`dumpsys display | grep mViewports=; ${STATUS_COMMAND}`, call);
    const panels = [...viewports.matchAll(/displayId=(\d+), uniqueId='local:(\d+)'/g)];
    const panel = panels.length > 1 ? panels.find(([, display]) => display === "0")?.[2] : undefined;
    const output = await this.#adb.on(this.serial, ["exec-out", `screencap -p${panel ? ` -d ${panel}` : ""}`], call);
    const front = (await this.glance(call)) ?? (await this.screens.look(this, call));
    requireSameApps(window, front);
    const png = findPng(output.stdout);
    if (!png) {
      const said = output.stdout.includes("PNG") ? "" : printed(output);
      throw new Problem("unavailable", `the device gave no screenshot${said && `: ${excerpt(said)}`}`, {
        next: "The app may forbid screenshots. Take a snapshot instead.",
      });
    }
    if (png.width > png.height !== front.area.width > front.area.height) {
      throw new Problem("stale", "the screen turned while its picture was taken", { next: "Try again." });
    }
    // A banner may come or go while the picture is taken, so both sides of that count.
    const overlays = this.emulator ? [] : [...(parseStatus(viewports)?.overlays ?? []), ...(front.overlays ?? [])];
    return {
      pixels: { format: "png", data: png.data },
      area: front.area,
      foreign: overlays.map(({ bounds }) => bounds),
    };
  }

  #front(owner: string, area: Rect, { keyboard, showing, overlays }: Status): Front {
    const beside = showing.filter((name) => name !== owner).map((name) => guestOf(name, this.emulator));
    return { guest: guestOf(owner, this.emulator), beside, area, keyboard, overlays };
  }

  async #parseStatus(output: string, call: Call): Promise<Status> {
    const status = parseStatus(output);
    if (status) {
      this.#status = status;
      return status;
    }
    await this.#adb.requireOnline(this.serial, call);
    throw new Problem("unavailable", `the device's answer stopped short: ${excerpt(output)}`, { next: "Try again." });
  }
}
