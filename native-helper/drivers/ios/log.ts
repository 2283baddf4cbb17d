/** What the app in front has written to a simulator's unified log. */
import * as z from "zod";
import type { Call } from "../../call.ts";
import { type Log, LogBuffer } from "../common/logs.ts";
import type { Simctl } from "./simctl.ts";

const MINUTES = 5;
const LABELS: Record<string, string> = { Debug: "debug", Info: "info", Error: "error", Fault: "fault" };
const Event = z.object({ timestamp: z.string(), eventMessage: z.string(), messageType: z.string().optional() });

/** One line of `log show --style ndjson`. The last one only counts the others. */
function eventIn(line: string): z.infer<typeof Event> | undefined {
  try {
    return Event.parse(JSON.parse(line));
  } catch {
    return undefined;
  }
}

/** `process` is the app's process id, or where the tree gives none its name. */
export async function readLog(simctl: Simctl, udid: string, process: number | string, call: Call): Promise<Log> {
  call.step("reading the simulator's log");
  const own = typeof process === "number" ? `processIdentifier == ${process}` : `process == ${JSON.stringify(process)}`;
  // Apple's frameworks log thousands of lines in every app.
  const predicate = `${own} AND (messageType == error OR messageType == fault OR NOT (subsystem BEGINSWITH "com.apple."))`;
  const show = ["log", "show", "--last", `${MINUTES}m`, "--info", "--style", "ndjson", "--predicate", predicate];
  const { stdout } = await simctl.must(["spawn", udid, ...show], call);
  const buffer = new LogBuffer();
  for (const { timestamp, eventMessage, messageType = "" } of stdout
    .toString()
    .split("\n")
    .flatMap((line) => eventIn(line) ?? [])) {
    const error = messageType === "Error" || messageType === "Fault";
    buffer.add({
      kind: "output",
      at: Date.parse(timestamp),
      label: LABELS[messageType] ?? "log",
      text: eventMessage,
      error,
    });
  }
  const gaps = [`this is the system's log of the last ${MINUTES} minutes, which holds nothing that print() wrote`];
  return { entries: [...buffer.entries], gaps: [...gaps, ...buffer.gaps] };
}
