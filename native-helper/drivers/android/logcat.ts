/** What the app in front has logged, and the crashes of the apps that were. */
import { clip } from "../../../src/protocol/text.ts";
import type { Call } from "../../call.ts";
import { LOG_TEXT, type Log, type LogEntry } from "../common/logs.ts";
import { command } from "./adb.ts";
import type { Device } from "./device.ts";
import { guestOf } from "./guests.ts";

const LINES = 1_000;
const CRASHES = "deskhand-crashes";
/** As `logcat -v epoch` writes it: the time, the process, the thread, the priority, the tag and the text. */
const LINE = /^\s*(\d+\.\d+)\s+(\d+)\s+\d+ ([VDIWEF]) (.*?) *: ?(.*)$/;
const LABELS: Record<string, string> = { V: "verbose", D: "debug", I: "info", W: "warning", E: "error", F: "fatal" };

type Entry = LogEntry & { pid: string; tag: string };

/** A message of several lines, such as a stack, comes as lines that repeat its time and its tag. */
function parseLogcat(text: string): Entry[] {
  const entries: Entry[] = [];
  for (const line of text.split(/\r?\n/)) {
    const [, time, pid = "", priority = "", tag = "", words = ""] = LINE.exec(line) ?? [];
    if (time === undefined) continue;
    const [at, label, last] = [Math.round(Number(time) * 1_000), LABELS[priority] ?? "", entries.at(-1)];
    if (last?.at === at && last.pid === pid && last.tag === tag && last.label === label)
      last.text = clip(`${last.text}\n${words}`, LOG_TEXT);
    else entries.push({ kind: "output", at, label, text: `${tag}: ${words}`, error: /[EF]/.test(priority), pid, tag });
  }
  return entries;
}

export async function readLogcat(device: Device, front: string, call: Call): Promise<Log> {
  call.step("reading the device's log");
  const read = `logcat -d -v epoch -t ${LINES}`;
  const line = `for pid in $(${command("pidof", front)}); do ${read} --pid=$pid; done; echo ${CRASHES}; ${read} -b crash`;
  const [own = "", crashes = ""] = (await device.shell(line, call)).split(new RegExp(`^${CRASHES}\\s*$`, "m"));
  // The crash buffer is the whole phone's, so only the crashes of apps that the agent has worked in are told.
  const apps = [front, ...device.seen].filter((name) => guestOf(name, device.emulator).traits.length === 0);
  const all = parseLogcat(crashes);
  const isTold = ({ text }: Entry): boolean =>
    apps.some((name) => text.includes(`Process: ${name},`) || text.includes(`>>> ${name} <<<`));
  const crashed = new Set(all.filter(isTold).map(({ pid }) => pid));
  const logged = parseLogcat(own);
  const running = new Set(logged.map(({ pid }) => pid));
  const entries = [...all.filter(({ pid }) => crashed.has(pid) && !running.has(pid)), ...logged];
  const gaps = own.split("\n").length >= LINES ? [`only the app's last ${LINES} lines were read`] : [];
  return { entries: entries.sort((a, b) => a.at - b.at), gaps };
}
