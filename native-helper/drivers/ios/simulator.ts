import { hasCode, Problem } from "../../../src/protocol/errors.ts";
import type { ProgramOutput } from "../../../src/shared/programs.ts";
import type { Call } from "../../call.ts";
import {
  type Front,
  isAscii,
  type Phone,
  type Screen,
  type Sender,
  type Sketch,
  type Stroke,
  unsupported,
} from "../common/phone/phone.ts";
import { sketches } from "../common/phone/screens.ts";
import { excerpt, type RunOptions, run } from "../common/phone/tool.ts";
import type { Input } from "../driver.ts";
import { commandsFor, type Hid } from "./hid.ts";
import { Pasteboard } from "./pasteboard.ts";
import { errorIn, type Simctl } from "./simctl.ts";
import { emptyBars, parseElement, parseTree } from "./tree.ts";

/** Across a bar. They meet each of up to five tabs, and the buttons at a navigation bar's ends. */
const BAR_PROBES = [0.08, 0.3, 0.5, 0.7, 0.92];
/** In points from a bar's top. Below its items a tab bar has the home indicator's margin. */
const ITEM_MIDDLE = 24;
const PASTE: Stroke = { kind: "chord", chord: { modifiers: ["cmd"], key: "v" } };
/** A field that rewords or cuts short what is pasted never shows it. */
const PASTE_LOOKS = 5;

/** One simulator, through AXe or idb. */
export class Simulator implements Phone {
  readonly route: string;
  /** Neither tool waits for an animation to end, and a push takes about this long. */
  readonly latency = 400;
  readonly reportsFocus = false;
  readonly #simctl: Simctl;
  readonly #hid: Hid;
  readonly #udid: string;
  /** Set once the input has been found fit to paste. */
  #pasteboard: Pasteboard | undefined;

  constructor(simctl: Simctl, hid: Hid, udid: string) {
    this.route = `${hid.name} input`;
    this.#simctl = simctl;
    this.#hid = hid;
    this.#udid = udid;
  }

  async look(call: Call): Promise<Screen> {
    const screen = parseTree((await this.#run(this.#hid.describe, call)).stdout.toString(), this.#hid.name);
    await Promise.all(emptyBars(screen).map((bar) => this.#fillBar(bar, screen, call)));
    return screen;
  }

  /** idb gives a tab bar or a navigation bar no children, and yet describes the item at a point of it. */
  async #fillBar(bar: Sketch, { area }: Screen, call: Call): Promise<void> {
    const { describePoint, name } = this.#hid;
    const { x, y, width, height } = bar.bounds;
    try {
      if (!describePoint) return;
      const probes = BAR_PROBES.map(async (across) => {
        const point = { x: x + width * across, y: y + Math.min(height / 2, ITEM_MIDDLE) };
        return parseElement((await this.#run(describePoint(point), call)).stdout.toString(), name, area);
      });
      const items = (await Promise.all(probes)).filter(({ bounds }) => bounds.width < width);
      bar.children = [...new Map(items.map((item) => [item.bounds.x, item])).values()];
    } catch (error) {
      if (!hasCode(error, "unavailable")) throw error;
      bar.unsearched = true;
    }
  }

  /** Refuses text that needs pasting and cannot have it, before the field is touched. */
  async preparePaste({ text, node }: Input & { kind: "type" }, call: Call): Promise<void> {
    if (isAscii(text) || !node) return;
    const why = "text beyond ASCII is pasted";
    if (node.password)
      throw unsupported(`${why}, and a password must stay off the clipboard`, "Ask the user to enter it.");
    if (!this.#hid.holdsModifiers) throw unsupported(`${why}, which idb cannot do`, "Ask the user to install AXe.");
    const pasteboard = new Pasteboard(this.#simctl, this.#udid);
    await pasteboard.requireRestorable(call);
    this.#pasteboard = pasteboard;
  }

  /** The app reads the pasteboard some time after the keys, and must not find the user's text there again. */
  async #awaitPasted(text: string, call: Call): Promise<void> {
    for (let looks = 0; looks < PASTE_LOOKS; looks++) {
      await call.sleep(this.latency);
      if (sketches((await this.look(call)).root).some(({ value }) => value?.includes(text))) return;
    }
  }

  compile(stroke: Stroke, front: Front): Sender {
    const pasteboard = this.#pasteboard;
    if (pasteboard && stroke.kind === "text") {
      const paste = this.compile(PASTE, front);
      return (call) =>
        pasteboard.holding(stroke.text, call, () => paste(call).then(() => this.#awaitPasted(stroke.text, call)));
    }
    const commands = commandsFor(this.#hid, stroke, front);
    return async (call) => {
      for (const { args, stdin } of commands)
        await this.#run(args, call, { sends: true, finishes: true, stdin }, stroke.kind === "text");
    };
  }

  async #run(args: string[], call: Call, options?: RunOptions, secret = false): Promise<ProgramOutput> {
    const whole = this.#hid.invoke({ args: [...args, "--udid", this.#udid], stdin: options?.stdin });
    const output = await run(whole.program, whole.args, call, { ...options, stdin: whole.stdin });
    const error = errorIn(output);
    if (error === undefined) return output;
    await this.#simctl.requireBooted(this.#udid, call);
    // A Python traceback ends with its cause. The tools quote what they were typing, and may have printed half a tree.
    const cause = error.split("\n").findLast((line) => /^[^\s[\]{}]/.test(line)) ?? "";
    throw new Problem("unavailable", `${this.#hid.name} failed${secret ? " to type" : `: ${excerpt(cause)}`}`);
  }
}
