/** Types any script through ADBKeyBoard, an input method that takes its text from adb and needs no clipboard. */
import { command } from "./adb.ts";

const PACKAGE = "com.android.adbkeyboard";
const METHOD = `${PACKAGE}/.AdbIME`;
/** In seconds: for the input method to be bound to the field, and for its text to arrive before it is unbound. */
const BIND_S = 1;
const COMMIT_S = 0.3;

/** The user's keyboard settings, which are put back afterwards. */
export interface Keyboards {
  current: string;
  /** Whether ADBKeyBoard is among the keyboards that the user has turned on. */
  enabled: boolean;
}

export const KEYBOARDS_COMMAND =
  "ime list -a -s; echo ---; ime list -s; echo ---; settings get secure default_input_method";

/** Undefined if the device lacks ADBKeyBoard. */
export function parseKeyboards(said: string): Keyboards | undefined {
  const [installed = "", enabled = "", current = ""] = said.split("---").map((part) => part.trim());
  const usable = installed.includes(METHOD) && /^[\w.]+\/\S+$/.test(current);
  return usable ? { current, enabled: enabled.includes(METHOD) } : undefined;
}

/** One line, so that the user's keyboard comes back also if the call is cancelled meanwhile. */
export function commitCommand(text: string, { current, enabled }: Keyboards): string {
  const message = Buffer.from(text).toString("base64");
  const commit = command("am", "broadcast", "-a", "ADB_INPUT_B64", "-p", PACKAGE, "--es", "msg", message);
  if (current === METHOD) return commit;
  const ime = (action: string, method: string): string => `${command("ime", action, method)} >/dev/null`;
  const send = [...(enabled ? [] : [ime("enable", METHOD)]), ime("set", METHOD), `sleep ${BIND_S}`, commit];
  return [
    send.join(" && "),
    `sleep ${COMMIT_S}`,
    ime("set", current),
    ...(enabled ? [] : [ime("disable", METHOD)]),
  ].join("; ");
}
