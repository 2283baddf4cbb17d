/** A question to the user through whichever dialog program is installed. */
import { runProgram } from "../../../src/shared/programs.ts";
import { cleanEnvironment } from "../common/launcher/linux.ts";
import { findProgram } from "./apps/entries.ts";

interface Dialog {
  args: string[];
  /** Which button an exit code and an output stand for. */
  chosen(code: number, output: string): string | undefined;
}

const XMESSAGE_CODE = 101;

function escapeHtml(text: string): string {
  return text.replace(/[&<>]/g, (char) => `&#${char.charCodeAt(0)};`).replaceAll("\n", "<br>");
}

/** A key that the user was about to press elsewhere can reach only the first button, which is the refusal. */
const DIALOGS: Record<string, (title: string, message: string, buttons: string[]) => Dialog> = {
  zenity: (title, message, buttons) => ({
    args: [
      "--question",
      "--switch",
      "--no-markup",
      "--width=420",
      `--title=${title}`,
      `--text=${message}`,
      ...buttons.map((button) => `--extra-button=${button}`),
    ],
    chosen: (_, output) => buttons.find((button) => button === output.trim()),
  }),
  kdialog: (title, message, buttons) => ({
    args: [
      `--title=${title}`,
      `--menu=<qt>${escapeHtml(message)}</qt>`,
      "--",
      ...buttons.flatMap((button, at) => [String(at), button]),
    ],
    chosen: (code, output) => (code === 0 && output.trim() ? buttons[Number(output)] : undefined),
  }),
  xmessage: (title, message, buttons) => ({
    args: [
      "-center",
      "-title",
      title,
      "-buttons",
      buttons.map((button, at) => `${button.replace(/[\\,:]/g, "\\$&")}:${XMESSAGE_CODE + at}`).join(","),
      ` ${message}`,
    ],
    chosen: (code) => buttons[code - XMESSAGE_CODE],
  }),
};

export function dialogProgram(): string | undefined {
  return Object.keys(DIALOGS).find(findProgram);
}

export async function ask(
  title: string,
  message: string,
  buttons: string[],
  signal: AbortSignal,
): Promise<string | undefined> {
  const program = process.env.DISPLAY || process.env.WAYLAND_DISPLAY ? dialogProgram() : undefined;
  const dialog = program && DIALOGS[program]?.(title, message, buttons);
  if (!program || !dialog) return undefined;
  // Off the accessibility bus, no agent can read the question or press its buttons that way.
  const env = {
    ...cleanEnvironment(),
    NO_AT_BRIDGE: "1",
    GTK_A11Y: "none",
    QT_LINUX_ACCESSIBILITY_ALWAYS_ON: undefined,
  };
  let pid: number | undefined;
  const onStart = (started: number | undefined): void => {
    pid = started;
    asking.add(pid);
  };
  try {
    const { code = 0, stdout } = await runProgram(program, dialog.args, { env, signal, onStart });
    return dialog.chosen(code, stdout.toString());
  } catch (error) {
    if (!signal.aborted) throw error;
    return undefined;
  } finally {
    asking.delete(pid);
  }
}

/** The processes that show our own questions. They are not apps, so no input can be aimed at them. */
export const asking = new Set<number | undefined>();
