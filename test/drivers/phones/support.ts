import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { withCall } from "../../../native-helper/call.ts";
import type { Driver, Input, ReadRequest } from "../../../native-helper/drivers/driver.ts";
import { type UiNode, walk } from "../../../src/protocol/node.ts";

const RECORDINGS = join(import.meta.dirname, "../../../../shared/macos/data");

/** A reader for output recorded from real devices, which is kept outside the project. Undefined without it. */
export function recordings(suite: string) {
  if (existsSync(RECORDINGS)) return (name: string) => readFileSync(join(RECORDINGS, name), "utf8");
  console.log(`The recorded-data suite for ${suite} was left out: there is no ../shared/macos/data.`);
  return undefined;
}

export const inCall = <T>(work: Parameters<typeof withCall<T>>[1]) => withCall(40_000, work);

export function named(tree: UiNode, name: string): UiNode {
  const node = [...walk(tree)].find((each) => each.name === name || each.identifier === name);
  if (!node) throw new Error(`nothing is named ${name}`);
  return node;
}

/** Works a driver as the engine does, with no engine. */
export function operate(driver: Driver, id: string) {
  const app = () => inCall((call) => driver.locate(id, call));
  const window = () => inCall(async (call) => (await driver.windows(await app(), call))[0]);
  const read = async (request: Partial<ReadRequest> = {}) =>
    inCall(async (call) => driver.read(await window(), { scope: "all", limit: 5_000, ...request }, call));
  /** Resolves to whether anything left, and to the problem if there was one. */
  const deliver = (input: Input, to?) =>
    inCall(async (call) => {
      try {
        const delivery = await driver.prepare(to ?? (await window()), input, false, call);
        await delivery.ready?.(call);
        await delivery.send(call);
        return { sent: call.sent, problem: undefined };
      } catch (problem) {
        return { sent: call.sent, problem };
      }
    });
  return { app, window, read, deliver };
}

/** Text that is rich in what shells, option parsers and Android's `input` give a meaning. */
export const awkwardText = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.string({ unit: fc.constantFrom(..."'\"`$\\;&|<>(){}*?~#!%s -=a", "%s", "$(", "--"), minLength: 1 }),
  },
  { weight: 1, arbitrary: fc.string({ unit: "grapheme-ascii", minLength: 1 }) },
  { weight: 1, arbitrary: fc.string({ unit: fc.constantFrom(..."aé你🙂\n\t\0\u007f"), minLength: 1 }) },
);
