/** The other tests mean something only if the stand-in does catch misuse. Each case ends a process of its own. */
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { expect, test } from "vitest";
import { buildLibrary } from "./standin/library.ts";

const BIND = join(import.meta.dirname, "../../../native-helper/drivers/macos/native/bind.ts");

test.each([
  ["c.CFRelease(text); c.CFStringGetLength(text)", "after its release"],
  ["c.CFArrayGetCount(text)", "wrong type"],
  ["c.CFRelease(null)", "no object"],
  ["c.CFRelease(symbols.kCFBooleanTrue)", "does not own"],
  ["c.CFStringGetLength(BigInt(Number(text)))", "after its release|no object"],
  ["objc.NSWorkspace['+sharedWorkspace']()", "no pool"],
  ["objc.NSURL['-path'](text)", "wrong type"],
])("%s", (misuse, complaint) => {
  const program = `const { c, objc, symbols } = require(process.argv[1]).bind(process.argv[2]);
    const text = c.CFStringCreateWithCharacters(null, Buffer.from("hi", "utf16le"), 2);
    ${misuse}`;
  const args = ["-c", 'ulimit -c 0; exec "$@"', "sh", process.execPath, "-e", program, BIND, buildLibrary()];
  const { signal, stderr } = spawnSync("sh", args, { encoding: "utf8" });
  expect([signal, stderr]).toEqual(["SIGABRT", expect.stringMatching(complaint)]);
});
