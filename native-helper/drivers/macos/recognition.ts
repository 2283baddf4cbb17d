/** Text from a picture, by the system's Vision. */
import { type Call, withCall } from "../../call.ts";
import type { RecognizedText } from "../driver.ts";
import { pngSize } from "./capture.ts";
import type { Mac } from "./mac.ts";

/** Vision's first request loads its models, which has been seen to take 14 s. */
const FIRST_REQUEST_MS = 40_000;

const loaded = new WeakSet<object>();

export async function recognize(mac: Mac, png: Buffer, call: Call): Promise<RecognizedText[]> {
  const { width, height } = pngSize(png);
  const thread = mac.service("vision");
  const ask = (own: Call): Promise<RecognizedText[]> => thread.ask(own, "recognize", png, width, height);
  call.step("reading text from the picture");
  const lines = await (loaded.has(thread) ? ask(call) : call.offTheClock(withCall(FIRST_REQUEST_MS, ask)));
  loaded.add(thread);
  return lines;
}
