import { Problem } from "../../../src/protocol/errors.ts";
import type { ProgramOutput } from "../../../src/shared/programs.ts";
import type { Call } from "../../call.ts";
import type { Front, Phone, Screen, Sender, Stroke } from "../common/phone/phone.ts";
import { excerpt, type RunOptions, run } from "../common/phone/tool.ts";
import { commandsFor, type Hid } from "./hid.ts";
import { errorIn, type Simctl } from "./simctl.ts";
import { parseTree } from "./tree.ts";

/** One simulator, through AXe or idb. */
export class Simulator implements Phone {
  readonly route: string;
  /** Neither tool waits for an animation to end, and a push takes about this long. */
  readonly latency = 400;
  readonly reportsFocus = false;
  readonly #simctl: Simctl;
  readonly #hid: Hid;
  readonly #udid: string;

  constructor(simctl: Simctl, hid: Hid, udid: string) {
    this.route = `${hid.name} input`;
    this.#simctl = simctl;
    this.#hid = hid;
    this.#udid = udid;
  }

  async look(call: Call): Promise<Screen> {
    return parseTree((await this.#run(this.#hid.describe, call)).stdout.toString(), this.#hid.name);
  }

  compile(stroke: Stroke, front: Front): Sender {
    const commands = commandsFor(this.#hid, stroke, front);
    return async (call) => {
      for (const { args, stdin } of commands)
        await this.#run(args, call, { sends: true, finishes: true, stdin }, stroke.kind === "text");
    };
  }

  async #run(args: string[], call: Call, options?: RunOptions, secret = false): Promise<ProgramOutput> {
    const output = await run(this.#hid.path, [...args, "--udid", this.#udid], call, options);
    const error = errorIn(output);
    if (error === undefined) return output;
    await this.#simctl.requireBooted(this.#udid, call);
    // A Python traceback ends with its cause. The tools quote what they were typing, and may have printed half a tree.
    const cause = error.split("\n").findLast((line) => /^[^\s[\]{}]/.test(line)) ?? "";
    throw new Problem("unavailable", `${this.#hid.name} failed${secret ? " to type" : `: ${excerpt(cause)}`}`);
  }
}
